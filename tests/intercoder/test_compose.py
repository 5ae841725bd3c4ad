"""No Docker engine is at hand, so these read the files."""

import tomllib

import yaml

from tests.needs import ROOT

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
OURS = [service for service in COMPOSE["services"].values() if "build" in service]


def test_the_image_gets_all_of_the_program_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    lines = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line[0] != "#"]
    assert lines[0] == "*"
    files = {"constraints.txt", "LICENSE", "pyproject.toml", project["project"]["readme"]}
    allowed = {line[1:] for line in lines if line[0] == "!"}
    assert allowed == {*wheel["packages"], *wheel["force-include"], *files}


def test_any_service_can_be_scaled_and_a_backup_outlives_its_container():
    folder = (ROOT / "Dockerfile").read_text().split("WORKDIR ")[-1].split()[0]
    assert len(OURS) == 5
    for service in OURS:
        assert "ports" not in service
        assert f"backups:{folder}" in service["volumes"]

FROM python:3.12-slim

ENV INTERCODER_HOME=/data HF_HOME=/data/models PYTHONUNBUFFERED=1
# .dockerignore lets through only the program.
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -rf /source \
    && useradd --uid 1000 --create-home intercoder \
    && install -d -o intercoder /data /backups

USER intercoder
# Compose keeps this folder in a volume, so that a backup outlives its container.
WORKDIR /backups
EXPOSE 8000
CMD ["intercoder", "web", "--host", "0.0.0.0"]

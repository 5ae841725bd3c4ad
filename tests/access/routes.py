"""Who may use each route: the least standing for reading it, and for changing something by it."""

ANYONE, SIGNED_IN = "anonymous", "outsider"
ANNOTATOR, CURATOR, ADMIN = "annotator", "curator", "admin"
INSTALLATION_ADMIN = "installation admin"
STANDINGS = [ANYONE, SIGNED_IN, ANNOTATOR, CURATOR, ADMIN, INSTALLATION_ADMIN]

_TABLE = {
    (ANYONE, ANYONE): """
        account_login account_logout account_signup account_inactive accounts:link jobs:health
        api:schema:document crowd:enter crowd:come_back crowd:own_part
    """,
    (SIGNED_IN, SIGNED_IN): """
        projects:list schema:page accounts:account work:outboxes
        reliability:file api:reliability:file
        api:accounts:account api:accounts:password api:accounts:oidc api:accounts:tokens
        api:accounts:token api:crowd:own_part
        manual:first manual:page
    """,
    (SIGNED_IN, INSTALLATION_ADMIN): "api:projects:list",
    (ANNOTATOR, ANNOTATOR): """
        projects:overview work:annotate work:my-answers work:revise gold:feedback
        codebook:read codebook:changes codebook:versions codebook:version
        api:work:answers api:work:next api:work:skips api:work:my-answers api:work:my-flags
        api:work:my-progress api:work:suggestion-examples api:work:sentences api:work:returns
        api:codebook:changes api:codebook:versions api:codebook:version api:codebook:file
        api:gold:feedback api:gold:objections api:projects:guide
    """,
    (ANNOTATOR, ADMIN): "api:projects:detail api:codebook:current api:codebook:preview",
    (CURATOR, CURATOR): """
        items:list items:detail api:items:list api:items:detail
        passages:list passages:download api:passages:list api:passages:download reliability:where
        gold:queue gold:item gold:log gold:bulk gold:batch gold:releases gold:compare
        api:gold:disputes api:gold:queue api:gold:suspects api:gold:dismiss api:gold:gold
        api:gold:item api:gold:decisions api:gold:undo api:gold:batches api:gold:batch
        api:gold:proposals api:gold:accept_batch api:gold:undo_batch api:gold:releases
        api:gold:compare api:gold:changes gold:flags api:gold:flags api:gold:clear_flag
        models:versions models:train models:label models:model models:predictions
        models:prevalence models:texts models:paper
        models:thorough models:train_thorough models:cancel_thorough api:models:thorough
        api:models:train api:models:label api:models:predict api:models:paper api:models:task
        api:models:predictions api:models:correct api:models:prevalence api:production:classify
        reliability:labels reliability:numbers reliability:people reliability:time reliability:paper
        reliability:dashboard reliability:download api:reliability:report api:reliability:download
        reliability:models trust:overview trust:model api:trust:models
        acceptance:accept api:acceptance:labels api:acceptance:curve api:models:list
        loads:upload loads:detail loads:remove loads:sentences
        api:loads:list api:loads:detail api:loads:start api:loads:documents api:loads:sentences
        round_reports:list round_reports:detail round_reports:meeting api:rounds:meeting
        api:rounds:detail api:round_reports:comparison api:round_reports:disagreements
        exports:choose exports:download api:exports:download
    """,
    (CURATOR, ADMIN): """
        api:rounds:list api:codebook:rounds api:models:status api:models:model
    """,
    (ADMIN, ADMIN): """
        projects:settings projects:second_answers projects:audit projects:delete
        api:projects:second_answers api:projects:audit
        team:members team:documents team:person team:link team:map team:remove team:pseudonymise
        team:training api:team:members api:team:person api:team:link api:team:map
        api:team:pseudonymise api:team:documents api:team:training api:team:training-items
        api:team:training-item api:team:training-results api:team:training-result
        codebook:edit codebook:rounds jobs:status jobs:retry api:jobs:list api:jobs:retry
        team:set_aside crowd:list crowd:detail crowd:terms api:crowd:list api:crowd:detail
        api:crowd:address api:crowd:workers api:crowd:workers_file api:crowd:lists
        api:crowd:list_file
        rounds:new rounds:end rounds:annotators api:rounds:preview api:rounds:end
        api:rounds:annotators
        llm:overview llm:version llm:test llm:new_run llm:errors llm:compare llm:pause llm:resume
        llm:withdraw api:llm:status api:llm:test api:llm:consents api:llm:consent api:llm:prompts
        api:llm:prompt api:llm:estimate api:llm:errors api:llm:compare api:llm:runs api:llm:run
        api:llm:pause api:llm:resume
        models:options models:use models:delete api:models:use production:pin api:production:pin
    """,
    (INSTALLATION_ADMIN, INSTALLATION_ADMIN): """
        projects:new projects:join api:projects:join exports:load_archive api:exports:archives
        loads:from_sheet api:loads:from_sheet
        llm:addresses api:llm:addresses api:llm:address api:llm:address_test
    """,
}
NEEDS = {name: needs for needs, names in _TABLE.items() for name in names.split()}

# The Sources pages.

section-sources = Sources
column-source = Source
column-events = Events
column-last-post = Last post
column-lag = Lag
column-unmatched = No route
column-rejected = Rejected
column-missing = Missing
column-open-verdicts = Open verdicts
column-reason = Reason
column-lines = Lines
ago = { $length } ago
events-count = { $events ->
        [one] One event
       *[other] { $events } events
    }
coverage-complete = every request
coverage-sampled = a sample
coverage-refusals_only = only refusals
identity-claimed = identity as claimed
identity-authenticated = identity authenticated
sources-answer = { $sources ->
        [one] One source
       *[other] { $sources } sources
    } reported { $events ->
        [one] one event
       *[other] { $events } events
    } { $when }.
sources-rejected = { $lines ->
        [one] One line was
       *[other] { $lines } lines were
    } rejected in the last seven days.
source-answer = It reported { $events ->
        [one] one event
       *[other] { $events } events
    } { $when }.
source-cost = “{ $field }” is missing from { $verdicts ->
        [one] one refusal that has
       *[other] { $verdicts } refusals that have
    } no verdict.
events-over-time = Events over time
source-lacks = What its events lack
source-lacks-note = An open verdict is a 429 that could be given no limit, even with what other sources add.
no-lacks = Nothing that the analysis could use is missing.
source-rejections = Rejected lines
source-rejections-note = The last seven days. Any word that could be a secret is blanked.
no-rejections = No line was rejected.
source-file = Source file
source-edit = Edit
source-apply = Add or change a source
source-apply-note = A source of the same name is replaced, for the events that arrive from now on.
key-table = Key table
key-table-note = CSV of “key,tenant”, for logs that show only the key. Only fingerprints are kept. Keys now: { $keys }.
key-table-load = Replace the table
source-sender = Set up the sender
sender-curl = Post a file, plain or compressed. A Cloudflare Worker can use the reporter instead.
sender-logpush = Create a Logpush job, with the API's host name in API_HOST. Cloudflare must reach this address over https.
sender-wrangler = Add this line at the top of the Worker's wrangler.toml, and deploy it.
sender-logpush-worker = Create a Logpush job, with the Worker's name in WORKER_NAME. Cloudflare must reach this address over https.
sender-fluent-bit = Or have Fluent Bit follow it instead. Use only one of the two.
sender-otlp = Start the service with these variables.
sender-kong = Turn on Kong's HTTP Log plugin.
sender-vector = Have Vector follow the log. Put in its real path.
trial-title = Try some lines
trial-note = See the events that they become. Nothing is stored.
trial-source = Read them as
trial-lines = Lines from the log
trial-submit = Read
trial-answer = { $events ->
        [one] One event
       *[other] { $events } events
    }, and { $rejected ->
        [one] one rejected line
       *[other] { $rejected } rejected lines
    }.
trial-cut = The first { $shown } are shown.
trial-likely = This looks like “{ $format }”.
trial-rejected = { $count ->
        [one] Line
       *[other] Lines
    } { $lines }: { $reason }
trial-ignored = Ignored ({ $count }): { $why }
lack-route = Route
lack-milliseconds = Milliseconds
lack-ip = IP address
lack-tenant = Tenant
lack-key = API key
lack-id = Request id
lack-journey = Journey
lack-error = Error code
lack-idempotency_key = Idempotency key
lack-body_hash = Body hash
cost-route = No route of the policy matches, so no limit counts them. That is right for health checks.
cost-milliseconds = Within one second, the order of requests is unknown.
cost-ip = Limits by address cannot be counted.
cost-tenant = They are in no tenant's usage, and limits by tenant cannot be counted.
cost-key = Limits by key cannot be counted.
cost-id = A ticket's id finds nothing, and a request that another source also reports counts twice.
cost-journey = IP refusals may be tied to no tenant, and lost journeys go uncounted.
cost-error = A conflict counts as an idempotency error only if its first use is found.
cost-idempotency_key = What a conflict collided with cannot be found.
cost-body_hash = Whether the bodies differed cannot be shown.
action-source_applied = Source applied
action-keys_loaded = Key table loaded
objection-source_needs_api = A source that is not a preset needs one API.
lag-ahead = { $length } ahead
source-future-events = { $events ->
        [one] One event from “{ $source }” is
       *[other] { $events } events from “{ $source }” are
    } dated in the future, up to { $until }. Check the sender's clock and the source's time zone.
source-several-hosts = “{ $source }” reports several hosts, among them { $hosts }, and their requests are counted together. If they do not share their limits, list the API's under “hosts” in the source file.
source-lost-events = The sender of “{ $source }” says that it lost { $events ->
        [one] one event
       *[other] { $events } events
    }, most recently before { $time }. Counts around then may be too low.
source-sampled-spans = Spans from this source are taken for a sample, because traces often are. If every request has a span, add coverage = "complete" to the source file.
source-unread-fields = Fields that could not be read
source-unread-fields-note = The last seven days. These requests count, without that field.
trial-unread-field = { $count ->
        [one] Line { $lines } counts
       *[other] Lines { $lines } count
    } without a field: { $reason }
fact-client-address = Client's address, behind the proxy

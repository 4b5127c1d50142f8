# What surrounds every page, and the parts that many pages share.

skip = Skip to the content
apis = APIs
sections = Sections
section-overview = Overview
section-episodes = Episodes
section-hits = Hits
section-tenants = Tenants
section-addresses = Addresses
section-policy = Limits

sign-in = Sign in
sign-out = Sign out

refusal-title = { $status ->
        [400] That link has a mistake
        [403] This page is not for your role
        [404] Nothing is here
        [413] That is too much text
        [503] The database is unavailable
       *[other] Something went wrong
    }
refusal-advice = { $status ->
        [400] Correct it, or start again.
        [403] Ask an admin for the role, or sign in as someone who has it.
        [404] Check the address, or search for what you need.
        [413] Paste only the request and its answer.
        [503] Headroom reconnects by itself. Try again in a moment.
       *[other] The server's log has the cause.
    }
refusal-home = Start again

live = Live
paused = Paused
offline = Not connected
times-in = Times in { $zone }
freshness = Latest event { $ago } ago
freshness-now = Latest event just now
freshness-none = No event yet
freshness-future = Latest event dated { $time }, in the future
freshness-behind = { $minutes ->
        [one] One minute of data awaits
       *[other] { $minutes } minutes of data await
    } analysis
freshness-failing = { $minutes ->
        [one] One minute
       *[other] { $minutes } minutes
    } of data could not be analysed; the server's log says why
freshness-lost = { $events ->
        [one] One stored event is damaged and left out
       *[other] { $events } stored events are damaged and left out
    }; “headroom doctor” says which
partial-feed = Some of this period shows only refusals, or a sample. Usage there is a lower bound, and many verdicts stay ambiguous.

period = Period
period-custom = Custom
period-from = From
period-to = To
period-zone = Time zone
apply = Apply
when-hours = in the last { $hours ->
        [one] hour
       *[other] { $hours } hours
    }
when-days = in the last { $days } days
when-period = in this period

filter = Filter
filter-any = Any
filter-clear = Clear
filter-remove = Remove this condition
filter-tenant = Tenant
filter-ip = Address or range
filter-id = Request id
filter-limit = Limit
filter-kind = Kind
filter-cause = Cause
filter-basis = Basis
filter-q = Name contains
export = Export CSV
pages = Pages
page-newest = Newest
page-older = Older

column-address = Address
column-allows = Allows
column-asn = Network
column-basis = Basis
column-blocked = Time blocked
column-cap = What
column-cause = Cause
column-counts = Counts
column-flow = Flow
column-gap = Gap
column-hits = Hits
column-idempotency = Idempotency errors
column-interrupted = Journeys interrupted
column-ip-hits = IP hits
column-journey = Journey
column-key = API key
column-keys = Keys
column-limit = Limit
column-lost = Lost
column-minute = Minute
column-most = At most
column-outcome = Outcome
column-own-429s = Own 429s
column-pattern = Pattern
column-peak = Peak window
column-per-address = Per address
column-per-tenant = Per tenant
column-recovered = Recovered
column-refused = Refused
column-refused-by = Refused by
column-remedy = Remedy
column-reply = Reply
column-request = Request
column-requests = Requests
column-routes = Routes
column-status = Status
column-step = Step
column-tenant = Tenant
column-tenants = Tenants
column-tightest = Tightest limit
column-time = Time
column-users = Users

affected = hurt
charged = of
claimed = claimed
not-logged = not logged
and-more = and { $count } more
ongoing = Ongoing
lasting = for { $length }
peak-of = { $limit }: { $peak } of { $max }
of-max = of { $max }
at-time = at { $time }
hits-count = { $hits ->
        [one] 1 hit
       *[other] { $hits } hits
    }
all-hits = All hits
all-episodes = All episodes
all-tenants = All tenants
all-addresses = All addresses
latest-episodes = Latest episodes
latest-hits = Latest hits
no-hits = No hit matches.
no-episodes = No episode matches.
no-tenants = No such tenant has usage or hits in this period.
no-addresses = The log names no such address in this period.
no-requests = No request to show.

chart-hits = Hits over time, by limit
chart-peaks = The peak window of { $limit } over time, against the limit
chart-running = The running count of { $limit } in this window, against the limit
chart-limit = Limit: { $max }
chart-peak = Peak { $peak } of { $max } ({ $share })
chart-peak-at-least = Peak at least { $peak } of { $max } ({ $share })
chart-refused = { $refused } refused
chart-no-hits = No hits
chart-no-traffic = No traffic
chart-this-request = This request: { $count }
legend-peak = Peak window
legend-excess = Over the limit
legend-no-data = No data
legend-partial = Refusals only, or a sample

reply-title = Reply
reply-title-to = Reply to { $tenant }
reply-language = Language of the reply
copy = Copy reply
copied = Copied
copy-selected = Selected: press Ctrl+C
language = Language

## Getting started

start-title = Send your first event
start-no-api = No API is registered yet. These commands take a minute.
start-no-events = { $api } is registered, and no event has arrived yet. This page changes when one does.
start-register = Register an API. “verify” and “messaging” are presets; for your own API, give a policy file.
start-token = Create a token that can send events and read nothing.
start-post = Post an event. Send every request, not only the 429s: the allowed ones prove which counter was full.
start-import = Or load a log that you already have.

## Search

home-title = Why was it refused?
home-how = Paste what the ticket holds: a request id, an error body, curl output, a tenant, a key or an address.
home-placeholder = acme around 14:30 America/Sao_Paulo
home-submit = Explain
home-no-events = Waiting for its first event.
search-label = Search
search-placeholder = Paste a request id, error body, tenant, key or address
search-submit = Search
search-title = Search
search-in = In { $api }
search-no-hit = No refused request has the id { $id }.
search-no-hit-why = It may have been allowed, or its event may not have arrived yet.
search-body-without-id = This is a 429 body that holds no request id. Ask the customer which API key they used, and when.
search-conflict-without-key = This is an idempotency error that holds no request id. Ask the customer for the Idempotency-Key, or for the API key and the time.
search-nothing = Nothing matches.
search-near = { $episodes ->
        [0] There is no episode
        [one] There is one episode
       *[other] There are { $episodes } episodes
    } within half an hour of { $time } ({ $zone }).
search-matches = { $matches ->
        [one] One thing in the ticket is known.
       *[other] { $matches } things in the ticket are known.
    }
match-hit = Refused request
search-narrow = Search by name and time
search-narrow-note = For a ticket without a request id.
search-what = API key id, tenant or address
search-what-conflict = Idempotency-Key, API key id or tenant
search-when = Around
search-find = Find episodes
searched = What was searched
searched-typed = “{ $typed }”, as the id of a refused request, a tenant, a key, a busy address, a journey and an idempotency key. Journeys and idempotency keys without a hit are found in the last day of data.
searched-words = Each of the ticket's { $words } words, as the id of a refused request, a tenant, a key, a busy address, and the journey or idempotency key of a hit.
searched-since = { $hits ->
        [one] One hit
       *[other] { $hits } hits
    } since { $time }

## Overview

overview-no-data = No event arrived { $when }.
overview-clear = { $events ->
        [one] The one request { $when } was not refused.
       *[other] None of the { $events } requests { $when } was refused.
    }
overview-hits = { $hits } of { $events } requests ({ $share }) { $hits ->
        [one] was
       *[other] were
    } refused { $when }.
overview-main-limit = “{ $limit }” refused the most: { $share } of them.
overview-undecided = For { $share } of them, the log cannot show the limit.
overview-outage = { $share } of them came while nearly every caller was refused: the limiter was down, or a limit that all share was full.
overview-upstream = The service behind the gateway refused { $share } of them.
split-ip = Per IP
split-tenant = Per tenant
split-key = Per key
split-idempotency = Idempotency
split-undecided = Other 429s
share-of-hits = { $share } of hits
not-in-policy = not in this API's policy
hits-over-time = Hits over time
drag-to-zoom = Drag across the chart to zoom.
tenants-by-pressure = Tenants by pressure
tenants-by-pressure-note = The peak window of each one's tightest limit.
busiest-addresses = Busiest addresses
busiest-addresses-note = The most refused first, against the IP limit.

## Lists

hits-all = { $count ->
        [0] No hit matches
        [one] One hit matches
       *[other] { $count } hits match
    } { $when }.
hits-newest = These are the newest { $count } hits { $when }.
hits-older = These are { $count } older hits { $when }.
episodes-all = { $count ->
        [0] There was no episode
        [one] There was one episode
       *[other] There were { $count } episodes
    } { $when }. An episode is a run of 429s on one limit and subject.
episodes-newest = These are the newest { $count } episodes { $when }. An episode is a run of 429s on one limit and subject.
episodes-older = These are { $count } older episodes { $when }.
tenants-answer = { $near } of { $tenants ->
        [one] one tenant
       *[other] { $tenants } tenants
    } went above 80% of a limit { $when }.
addresses-answer = { $refused ->
        [0] No address was
        [one] One address was
       *[other] { $refused } addresses were
    } refused by an IP limit { $when }.
ranking-cut = These are the first { $shown }. Filter the list, or export it, to see more.

## Tenant

see-them = See them
tenant-usage = Usage of its own limits
tenant-apart = Apart from usage
tenant-ip-hits = IP hits: { $hits }
tenant-ip-hits-note = Refusals of an address that hurt this tenant. They spent none of its budget.
tenant-no-ip-hits = No IP refusal is tied to this tenant.
windows-near = Windows over { $pct }%
usage-idle = No request reached { $limits }.
usage-no-limits = This API has no limit that counts by tenant or key.
usage-all-keys = Show all keys
keys-cut = These are the { $shown } with the highest peaks, of { $keys } keys.
harm = Journeys
idempotency-errors = Errors
duplicates-prevented = Duplicates prevented
too-large = Over a size cap (413)
no-idempotency-errors = No idempotency error.

## Hit

hit-kind = Refused request · { $status }
gates = The limits on this route, in order
gate-passed = Passed
gate-refused = Refused
gate-undecided = May have refused
gate-unknown = Not known
gate-never_reached = Never reached
gate-count = { $count } of { $max }
gate-unseen = Count not in the feed
gate-unnamed = No { $field } in the log
window-title = “{ $limit }” from { $from } to { $to }
clock-ahead = The log's clock appears to be about { $ms } ms ahead of the limiter's; the chart allows for it.
clock-behind = The log's clock appears to be about { $ms } ms behind the limiter's; the chart allows for it.
advertised = Retry-After said
real-reset = Really free after
advice-title = Cause and remedy
advice-worst-window = The figures are those of the worst window.
whole-episode = Whole episode
key-uses = Uses of this idempotency key
spenders-title = Who spent the window
by-route = By route
by-tenant = By tenant
by-address = By address
by-journey = By journey
the-rest = the rest
this-request = This request
requests-all = { $all ->
        [one] The one request
       *[other] All { $all } requests
    } known to have reached this limit
requests-some = { $shown } of the { $all } requests
the-request = The request
possibly-affected = Possibly affected
possible-episodes = These refusals name no tenant, and came from an address that this one was using.
fact-route = Route
fact-charged = Charged to
fact-affected-by-journey = Hurt, by its journey
fact-affected-by-claim = Hurt, by the log's claim
fact-claimed = Claimed tenant
fact-journey-outcome = Outcome
fact-idempotency-key = Idempotency key
fact-original = First use
fact-body-hash = Body hash
fact-user-agent = User agent

## Episode

episode-kind = Episode
episode-hurt = Whom it hurt
episode-charged = Who was charged
see-proof = See the proof
tied-to-none = Tied to no tenant
write-reply = Write
reply-shown = Shown

## Address

address-range = Address range
address-unseen = This address made no request { $when }.
address-answer = { $tenants ->
        [0] No known tenant
        [one] One tenant
       *[other] { $tenants } tenants
    } called from here { $when }, and an IP limit refused { $refused ->
        [one] one request
       *[other] { $refused } requests
    }.
address-answer-users = { $users ->
        [one] One end user at a time
       *[other] Up to { $users } end users a minute
    }, of { $tenants ->
        [0] no known tenant
        [one] one tenant
       *[other] { $tenants } tenants
    }, called from here { $when }, and an IP limit refused { $refused ->
        [one] one request
       *[other] { $refused } requests
    }.
address-minutes = Users and tenants by minute
address-minutes-note = The latest 60 minutes in which it made a request.

## Timelines

journey-finished = This journey finished without interruption: { $requests ->
        [one] one request
       *[other] { $requests } requests
    } in { $length }.
journey-unfinished = No 429 interrupted this journey, and the log does not show it finishing: { $requests ->
        [one] one request
       *[other] { $requests } requests
    } in { $length }.
key-answer = This key was sent { $uses ->
        [one] once
       *[other] { $uses } times
    }: { $ran } ran, { $replayed } got the kept answer, and { $refused } { $refused ->
        [one] was
       *[other] were
    } refused.
key-answer-cut = This key was sent more than { $uses } times. Of those shown, { $ran } ran, { $replayed } got the kept answer, and { $refused } were refused.
timeline-cut = This timeline is long, so it shows its start and the part around the time asked for.

## Limits

policy-fixed = This API has { $limits ->
        [one] one limit. It is the same for every tenant, and changes
       *[other] { $limits } limits. They are the same for every tenant, and change
    } only with a deploy.
policy-adjustable = This API has { $limits ->
        [one] one limit. Its value is a default
       *[other] { $limits } limits. Their values are defaults
    }, which its operator can change.
policy-limits = Rate limits
policy-limits-note = In the order that they are checked.
before-auth = Checked before authentication
after-auth = Checked after authentication
counts-attempts = Every request that reaches it, refused ones too
counts-allowed = Only requests that pass every limit
counts-auth_failures = Only 401s; once full, it refuses valid calls too
policy-flows = Flows
policy-flows-note = The most users a minute that the limits leave room for.
policy-caps = Size and batch caps
policy-assumptions = What the policy assumes
policy-keys = { $methods } take an Idempotency-Key of up to { $length } visible ASCII characters, scoped to the { $per ->
        [key] API key
       *[tenant] tenant
    }.
policy-kept = A 2xx answer is kept for { $length }, and given again to the same call. Any other answer frees the key.
policy-conflict = Another method, path or body gets { $status } { $error }.
policy-in-progress = A repeat while the first call runs gets { $status } { $error }.
policy-unsupported = A multipart upload with the header gets { $status } { $error }.

stands-for = In a flood, this one stands for { $hits } refusals like it in the same second.

# What a tenant's developer reads. "We" is whoever runs the API. No message may offer to raise a fixed limit.

portal-api = { $api } API
portal-section-usage = Usage
portal-section-hits = Refusals
portal-section-networks = Shared networks
portal-section-limits = Limits
view-as-banner = You are seeing this as { $tenant } does. The visit is in the audit log.
view-as-leave = Leave

portal-refusal-title = { $status ->
        [400] That link has a mistake
        [401] Your link has expired
        [403] This page is for a customer's own link
        [404] Nothing of yours is here
        [413] That is too much text
       *[other] This page is unavailable
    }
portal-refusal-advice = { $status ->
        [400] Check the address, or start again.
        [401] Open this page again from your dashboard, or ask support for a new link.
        [403] Staff open it from the tenant's page, under Portal access.
        [404] It may belong to an account other than the one that you last opened.
        [413] Paste only the request id, or the error body.
       *[other] Try again in a moment.
    }
portal-refusal-home = Go to your usage

## Usage

own-summary-idle = No request of yours reached your own limits { $when }.
own-summary-room = Your busiest window { $when } used { $peak } of { $max } requests on “{ $limit }”, which left { $headroom } to spare.
own-summary-full = Your busiest window { $when } used all { $max } requests that you can make on “{ $limit }”.
own-summary-past = You went past “{ $limit }” { $when }, with { $peak } requests in a window that allows { $max }.
own-summary-refused = Your own limits refused { $hits ->
        [one] one request
       *[other] { $hits } requests
    }.
own-summary-by-address = Apart from your usage, the limit on each IP address refused { $hits ->
        [one] one request
       *[other] { $hits } requests
    }.
own-summary-idempotency = { $hits ->
        [one] One request
       *[other] { $hits } requests
    } got an idempotency error.
own-summary-capped = Your busiest window { $when } used { $peak } of { $max } requests on “{ $limit }”, but “{ $by }” lets only { $cap } through.
own-summary-outage = { $hits ->
        [one] One request was
       *[other] { $hits } requests were
    } refused along with nearly every caller's, and not because of your own limits.
own-summary-upstream = A service behind our gateway refused { $hits ->
        [one] one request
       *[other] { $hits } requests
    }, apart from the limits shown here.
own-summary-unknown = For { $hits ->
        [one] one refused request
       *[other] { $hits } refused requests
    }, the cause is not known.
own-one-key = These figures are for the key { $key } alone. Limits on your whole account are left out.
own-address-limits = Limits on each IP address
own-address-limits-note = Everyone at an address shares these, and they are apart from your own limits.
headroom-capped = of the { $cap } that get through
own-see-hits = See causes and fixes
own-see-networks = See shared networks
own-see-caps = See the caps
own-too-large = { $count ->
        [one] One request was
       *[other] { $count } requests were
    } over a size cap (413).
own-partial-feed = We have only some of the requests for part of this period, so your real usage may be higher.
own-limits = Your limits
own-allowance = { $allowance } for { $per ->
        [key] each API key
       *[tenant] your account
    }
own-peaks = Peak window over time
capped-by = Capped at { $cap } by “{ $limit }”

binding-title = What really limits you
binding-shared = Most of your refusals came from “{ $limit }”, not from your own limits: everyone on one network shares { $allowance }.
binding-polling = { $addresses ->
        [one] Your one polling server is
       *[other] Your { $addresses } polling servers are
    } capped at { $cap } { $each }, not { $max }, because “{ $by }” counts each address before “{ $limit }” counts you.
binding-addresses = Your calls to “{ $limit }” came from { $addresses ->
        [one] one address
       *[other] { $addresses } addresses
    }, so “{ $by }” caps them at { $cap } { $each }, not { $max }.
binding-other = “{ $by }” caps your calls to “{ $limit }” at { $cap } { $each }, not { $max }.
binding-sustained = You can keep up { $pace } requests { $each }, not { $max }, because “{ $by }” allows { $allowance }.
binding-journeys = At most { $users } of your users can finish in a minute. “{ $limit }” is the first of your limits to fill.

current-window = This window
current-unknown = No recent data
current-busiest = The busiest this minute
resets-in = Resets in
previous = Previous period: { $count }
previous-none = No earlier data
headroom-share = { $share } free at the peak
blocked-for = blocked for { $length }
column-now = Now
column-headroom = Headroom
column-previous-peak = Previous peak

week-title = By weekday and hour
week-note = peaks over { $days } days
week-label = The peak window of { $limit } by weekday and hour. The highest is { $peak } of { $max }, on { $day } at { $hour }:00.
weekday = { $day ->
        [1] Mon
        [2] Tue
        [3] Wed
        [4] Thu
        [5] Fri
        [6] Sat
       *[7] Sun
    }

trend = Trend:
trend-unknown = It takes seven whole days of traffic to tell.
trend-steady = Your daily peak is steady.
trend-at-limit = On a typical day your peak already reaches { $max }.
trend-falling = Your daily peak is falling by about { $change } a week.
trend-rising = Your daily peak is rising by about { $change } a week, and is over six months from the limit.
trend-reaching = Your daily peak is rising by about { $change } a week. At this pace it reaches { $max } around { $date }.

## Refusals

own-hits-answer = { $hits ->
        [0] We know of no request of yours that was
        [one] One of your requests was
       *[other] { $hits } of your requests were
    } rate limited { $when }.
own-duplicates = Your idempotency keys prevented { $count ->
        [one] one duplicate
       *[other] { $count } duplicates
    }.
own-hits-caveat = An IP limit refuses a request before its key is read. Such a refusal is here only if we can tell that it was yours.
own-hits-over-time = Refusals over time
own-verdict-unknown = The cause is not known.
own-cause-unknown = Cause not known
own-cause-unknown-why = Our logs do not show what led to the refusal, so we cannot say that you did anything wrong.
own-cause-unknown-remedy = Wait, and try again. If it keeps happening, send support the id or the time of a refused request.
own-cause-upstream = A service of ours refused it
own-cause-upstream-why = The refusal came from a service behind our gateway, and not from one of the limits shown here.
own-cause-upstream-remedy = Try again after a pause that grows with each attempt.
own-cause-outage = Nearly every caller was refused
own-cause-outage-why = That was on our side, and not because of your own limits.
own-cause-outage-remedy = Try again after a pause that grows with each attempt.
fixes-title = Causes and fixes
fix-title = { $cause } · { $hits }
column-from = From
fact-free-again = Free again at
own-server = your server
address-masked = last digits hidden

look-up-title = Look up a request
look-up-label = Request id
look-up-placeholder = Paste a request id or an error body
look-up-submit = Look up
look-up-several = { $hits } of your refused requests have that id.
look-up-many = More than { $hits } of your refused requests have that id. These are the newest.
look-up-miss = None of your refused requests has that id.
miss-title = Why it may not be here
miss-before-auth = An IP limit may have refused it
miss-before-auth-why = That limit comes before authentication, so the request may belong to no account. Such a refusal proves nothing about your key: it was never read, and may be valid or not. Send the id to support, who can see the address.
miss-allowed = It may not have been refused
miss-allowed-why = Only refusals by a rate limit and idempotency errors can be looked up.
miss-late = It may be too new
miss-late-why = Logs can take a few minutes to arrive. The line above says how fresh they are.

## Shared networks

networks-no-limit = This API has no limit that counts by IP address.
networks-answer = { $hits ->
        [0] No refusal of yours { $when } is known to have come from a limit on IP addresses.
        [one] A limit on IP addresses refused one of your requests { $when }.
       *[other] Limits on IP addresses refused { $hits } of your requests { $when }.
    }
networks-answer-shared = { $hits ->
        [one] One request was
       *[other] { $hits } requests were
    } refused at { $networks ->
        [one] one address
       *[other] { $networks } addresses
    } that may be your users'.
networks-answer-servers = { $hits ->
        [one] One request was
       *[other] { $hits } requests were
    } refused at the addresses of your own servers.
networks-answer-limit = Each address is allowed { $allowance }, whoever makes them. These refusals spend none of your own limits.
networks-users = Addresses that may be your users'
networks-users-note = Each row is one address. Its last digits are hidden, since nothing shows that it is one of your servers.
networks-servers = Your own servers
networks-servers-note = The limit on each address applies to them too.
networks-cut = These are the { $shown } with the most refusals, of { $all }. The export has them all.
column-your-users = Your users
column-share = Requests in minutes with refusals
column-latest = Latest
share-title = Your share of the address
share-note = Requests from this address in that minute.
share-own = You: { $count }
share-others = Others: { $count }

## Limits

own-policy-fixed = These limits cannot be raised for one account. They are the same for every customer. Tell us early if you expect more traffic.
own-policy-adjustable = These limits are defaults, and can be raised for an account. Ask support if you need more.

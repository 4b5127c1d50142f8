# Verdicts, causes and the evidence for them.

subject = { $per ->
        [ip] the address
        [key] the key
       *[tenant] the tenant
    } { $name }
subject-unnamed = { $per ->
        [ip] an address
        [key] a key
       *[tenant] a tenant
    } that the log does not name

kind-rate_limited = Rate limited
kind-idempotency_conflict = Key conflict
kind-idempotency_in_progress = Key in progress
kind-idempotency_unsupported = Key unsupported
undecided = No limit named

basis-reported = Reported
basis-counted = Counted
basis-deduced = Deduced
basis-ambiguous = Ambiguous
basis-unexplained = Unexplained

verdict-limit = The “{ $limit }” limit refused this request: { $who } had used up its { $allowance }.
verdict-lockout = The “{ $limit }” limit refused this request: { $who } had reached { $allowance }, which blocks its valid calls too.
verdict-unknown-limit = The API says that a limit named “{ $limit }” refused this request, but the policy has no such limit.
verdict-ambiguous = A rate limit refused this request, but the log cannot show whether it was { $limits }.
verdict-unexplained = This request was refused, but none of the policy's limits was full.
verdict-conflict = This request reused an idempotency key with a different { $parts }.
verdict-conflict-unseen = This request reused an idempotency key that the API had kept for a different request.
verdict-in-progress = This request repeated an idempotency key while the first call was still running.
verdict-unsupported = This request sent an idempotency key with a multipart upload, which the API does not accept.

grounds-reported = The limiter's own event names the limit.
grounds-error-code = The API's error code says so.
grounds-counted = Replaying the log shows this to be the first limit in order whose counter was full.
grounds-multipart = The log has no error code, but it shows the status, the key and a multipart body.
grounds-earlier-use = The log has no error code, but it shows an earlier use of the key.
grounds-only-limit = No counter proves it, but this route has no other limit.
grounds-others-had-room = No counter proves it, but the log shows that the other limits had room.
grounds-ambiguous = Each of them fits what the log shows.
grounds-no-route = The request matches no route in the policy.
grounds-unexplained = A feed may be missing, another limiter may stand in front, or the policy may be stale.

settle-title = What would settle it
settle-field = Log the “{ $field }” field. Without it, that counter cannot be replayed.
settle-route = If the API limits this route, add it to the policy.
settle-allowed = Send allowed requests too. This feed shows only refusals, and a counter is proved full by the requests that passed it.
settle-times = Log times to the millisecond. Other requests share this one's timestamp, so their order is unknown.
settle-feeds = Check that every server and edge location sends its events.
settle-policy = Check the policy against the limits that are deployed.
settle-limit-field = Have the limiter log its name in the “limit” field, which settles every verdict.

cause-auth_lockout = Authentication lockout
cause-bad_key = Bad API key
cause-polling = Status polling
cause-shared_ip = Shared address
cause-shared_key = Shared API key
cause-volume = Plain demand
cause-unseen = Cause not in the feed
cause-neighbours = Others on the same address
cause-address = The limit on an IP address
cause-address-failures = Failed authentications on the address
factor = Also
factor-early_retries = Early retries
factor-futile_retries = Futile retries
factor-speculative_init = Unused starts
factor-boundary_burst = Burst across an edge
factor-proxy_address = Proxy address

evidence-auth_lockout = { $failures } failed authentications blocked the address, and { $refused ->
        [one] one more call was
       *[other] { $refused } more calls were
    } refused in that window.
evidence-bad_key = { $failures } of the { $admitted } requests let through failed authentication.
evidence-polling = { $reads } of { $requests } requests were status reads, against { $allowance }.
evidence-shared_ip = { $users } end users on one address made { $requests } requests, against { $allowance }.
evidence-shared_key = { $callers } callers made { $requests } requests with one key, against { $allowance }; the busiest made { $busiest }.
evidence-volume = { $requests } requests came, against { $allowance }.
evidence-unseen = The feed does not show the requests that spent the window.
evidence-early_retries = { $repeats ->
        [one] One refused request was
       *[other] { $repeats } refused requests were
    } sent again before the reset.
evidence-futile_retries = { $repeats } requests repeated a 4xx that cannot succeed.
evidence-speculative_init = { $unused } of { $starts } journeys never got past their start.
evidence-boundary_burst = { $admitted } requests passed in one window's length across its edge, with a limit of { $max }.
evidence-proxy_address = The counted address is private or a known proxy's, so everyone behind it shares one counter.
evidence-other-window = Seen in another window of this episode.

gist-auth_lockout = Stop the job with the wrong key.
gist-bad_key = Fix the key.
gist-polling = Poll less often.
gist-shared_ip = Tell users that their network is busy.
gist-shared_key = Give each job its own key.
gist-volume = Pace or queue the calls.

pattern-constant_key = One constant key
pattern-reused_across_routes = Key reused across routes
pattern-body_changed = Body changed on retry
pattern-retried_too_soon = Retry faster than the first call
pattern-multipart_upload = Key on a multipart upload
pattern-unknown = First use not in the feed
evidence-constant_key = The same key is sent with many different requests, so every one after the first conflicts.
evidence-reused_across_routes = One key was sent to more than one method or path.
evidence-body_changed = The retry had another body than the first call, such as a new timestamp in it.
evidence-retried_too_soon = The client gave up waiting before the first call had ended.
evidence-multipart_upload = The header is added to every call, uploads included.
evidence-unknown = The log does not hold the call that this one collided with.
differs-in = { $parts } differed

step-first_use = First use
step-failed = Failed, so the key is free again
step-reused = Legitimate reuse
step-replayed = Replayed: a duplicate prevented
step-in_progress = In progress
step-conflict = Conflict
step-unsupported = Unsupported
step-turned_away = Refused before the key was read

outcome-recovered = Recovered: it finished within the hour
outcome-lost = Lost: not seen to finish
outcome-unknown = Unknown: the feed does not show which journeys finish

episode-summary = The “{ $limit }” limit refused { $hits ->
        [one] one request from { $who }
       *[other] { $hits } requests from { $who } over { $length }
    }.

diagnosis = { $hits ->
        [one] This tenant's one 429
       *[other] { $share } of this tenant's 429s ({ $hits } in all)
    } came from { $source }; { $own }.
diagnosis-clear = This tenant met no 429; { $own }.
diagnosis-possible = No 429 is tied to this tenant, but an address that it used was refused before authentication, so it was possibly affected; { $own }.
diagnosis-idle = The log shows no request from this tenant in this period.
diagnosis-own-peak = its own limits peaked at { $share } ({ $limit })
diagnosis-own-unused = it used none of its own limits
diagnosis-idempotency = It had { $hits ->
        [one] one idempotency error
       *[other] { $hits } idempotency errors
    }.
source-shared_ip = { $subjects ->
        [one] one address
       *[other] { $subjects } addresses
    } shared with other users
source-auth_lockout = { $subjects ->
        [one] one address
       *[other] { $subjects } addresses
    } locked out by failed authentications
source-bad_key = { $subjects ->
        [one] one address
       *[other] { $subjects } addresses
    } spent by calls with a bad key
source-polling-ip = status polling that met the IP limit at { $subjects ->
        [one] one address
       *[other] { $subjects } addresses
    }
source-volume-ip = plain demand that met the IP limit at { $subjects ->
        [one] one address
       *[other] { $subjects } addresses
    }
source-neighbours = { $subjects ->
        [one] one address
       *[other] { $subjects } addresses
    } whose limit others used up
source-polling = status polling past “{ $limit }”
source-shared_key = several callers sharing { $subjects ->
        [one] one key
       *[other] { $subjects } keys
    } on “{ $limit }”
source-volume = plain demand past “{ $limit }”
source-limit = “{ $limit }”
source-undecided = one of its own limits, though the log cannot show which

# What staff read about one tenant, API key, journey or idempotency key.

## Tenants and keys

column-other-429s = Other 429s
tenant-only-named = { $hits ->
        [one] One of its 429s names
       *[other] { $hits } of its 429s name
    } this tenant without proof that the tenant sent the request.
tenant-other-429s = Other 429s: { $hits }
tenant-other-429s-note = No limit of the policy is known to have refused these. The tenant sees them too, and is not blamed.
diagnosed-unknown = a cause that is not known
diagnosed-unlisted = “{ $limit }”, which the policy lacks, so the cause is not known
diagnosed-an-ip-limit = one of the IP limits, though the log cannot show which
diagnosed-upstream = the service behind the gateway, and not from a limit of the policy
diagnosed-outage = a time when nearly every caller was refused, and not from its own limits
api-key-of = API key of { $tenant }
api-key-answer = { $hits ->
        [0] This key was not rate limited
        [one] This key was rate limited once
       *[other] This key was rate limited { $hits } times
    } { $when }.
api-key-peak = It peaked at { $share } of “{ $limit }”.
api-keys-answer = { $near } of { $keys ->
        [one] one API key that has
       *[other] { $keys } API keys that have
    } no tenant went above 80% of a limit { $when }.
first-of = These are the first { $shown } of { $all }.

## Journeys

column-open = Still open
column-unknown = Unknown
outcome-open = Still open: the log does not yet cover the hour in which it may finish
outcomes-interrupted = A 429 interrupted { $journeys ->
        [one] one attempt
       *[other] { $journeys } attempts
    }.
outcomes-recovered = { $journeys ->
        [one] One
       *[other] { $journeys }
    } recovered.
outcomes-lost = { $journeys ->
        [one] One was
       *[other] { $journeys } were
    } lost.
outcomes-open = { $journeys ->
        [one] One is
       *[other] { $journeys } are
    } still open, since the log does not yet cover the hour after the 429.
outcomes-unknown = For { $journeys ->
        [one] one
       *[other] { $journeys }
    }, the log cannot show whether the user finished.
journey-refused = This journey was refused { $hits ->
        [one] once
       *[other] { $hits } times
    }. It was last interrupted at its “{ $step }” step, and { $outcome ->
        [recovered] then recovered
        [lost] did not finish in the hour after that
        [open] is still open: the log does not yet cover the hour in which it may finish
       *[unknown] the feed does not show whether it finished
    }.
journey-refused-aside = This journey was refused { $hits ->
        [one] once
       *[other] { $hits } times
    }, though at none of its steps. { $finished ->
        [true] It finished.
       *[false] The requests below do not show it finishing.
    }
journey-long = This journey met no 429. It has more than the { $requests } requests shown.

## Idempotency keys

idempotency-key-of = Idempotency key of { $owner }
idempotency-key-owners = Several callers used this key, and their calls have nothing to do with each other. Choose whose to see.
search-owner-unknown = The ticket does not say which caller of that idempotency key it is from.

## In launches and alerts

actual-undecided = For { $journeys ->
        [one] one interrupted attempt
       *[other] { $journeys } interrupted attempts
    }, the log does not show whether the user finished.
trouble-near_limit-key = The API key { $key } reached { $share } of the limit { $limit } ({ $peak } of { $max }).

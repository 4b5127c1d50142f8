# Replies to customers. None may name another tenant or offer a higher limit.

reply-greeting = Hello,
reply-request = We looked into request { $id }, made on { $date } at { $time } ({ $zone }).
reply-request-unnamed = We looked into the request made on { $date } at { $time } ({ $zone }).
reply-episode = We looked into your { $hits ->
        [one] request that was
       *[other] { $hits } requests that were
    } refused between { $from } and { $to } ({ $zone }).
reply-episode-untied = We looked into the requests that were refused between { $from } and { $to } ({ $zone }).
reply-allowance = { $allowance } for each { $per ->
        [ip] IP address
        [key] API key
       *[tenant] account
    } (“{ $name }”)
reply-limit = The { $status } came from our limit of { $limit }.
reply-limit-stale = The { $status } came from our limit for each { $per ->
        [ip] IP address
        [key] API key
       *[tenant] account
    } (“{ $name }”).
reply-limit-likely = The { $status } most likely came from our limit of { $limit }.
reply-before-auth = That limit is checked before the API key is read, so it is separate from your account's own limits.
reply-auth_lockout = Too many calls from that address had failed authentication, and that blocks its valid calls too.
reply-bad_key = Most of the calls from that address were failing authentication with a 401, and each of them still counted.
reply-polling = Most of the requests that used up the limit were status checks.
reply-shared_ip = Several callers were on one address at the same time, as is common on mobile and office networks, and together they used up the limit.
reply-shared_key = Several callers were using the same API key at once, and together they used up its limit.
reply-volume = The number of requests reached the limit.
reply-neighbours = That address is shared, and most of the traffic that used up the limit came from others on it.
reply-reset = The limit reset at { $time }.
reply-proxy = Your users' requests reached us from one proxy address, so they all shared one address's limit.
reply-harm = It interrupted { $interrupted ->
        [one] one attempt
       *[other] { $interrupted } attempts
    } by your users{ $unfinished ->
        [0] .
       *[other] , of which { $unfinished } had not finished when we checked.
    }
reply-sent = { $per ->
        [ip] You sent { $requests } requests from { $subject }
        [key] Your key { $subject } sent { $requests } requests
       *[tenant] Your account sent { $requests } requests
    } in a window that allows { $max }.
reply-address = The address was { $address }.
reply-own-limits = In that time your own limits peaked at { $share }: { $peak } of { $max } requests { $each } on “{ $limit }”.
reply-changes = What to change:
reply-fixed = These limits are the same for every customer, and cannot be raised for one account.
reply-ambiguous = It was refused by a rate limit, but our logs do not show which of these: { $limits }.
reply-unexplained = It was answered with a { $status }, but our logs do not show it over any of our published limits.
reply-idempotency_conflict = It was answered with a { $status } because its idempotency key had already been used for a different request.
reply-idempotency_in_progress = It was answered with a { $status } because the first call with its idempotency key was still running.
reply-idempotency_unsupported = It was answered with a { $status } because multipart uploads do not take an idempotency key.
reply-original = The key was first used by request { $id }, on { $time }.
reply-original-unnamed = The key was first used on { $time }.
reply-differs = The two requests differ in their { $parts }.
reply-constant-key = The same key is being sent with many different requests.
reply-whose-unknown = That limit is shared by everyone on the same network, and our logs do not show that the requests which used it up were yours.
reply-possibly-yours = That limit is shared by everyone on the same network, so those requests may not have been yours.
reply-unseen = It was answered with a { $status }, but our logs show too little of the time before it to say whether it met our limit of { $limit }.
reply-unlisted = It was refused by a limit named “{ $limit }”, which is not among our published limits.
reply-upstream = Its { $status } came from a service behind our gateway, and not from one of our published limits.
reply-limiter_outage = It got a { $status } at a time when nearly every caller was refused. That was on our side, and not because of your own limits.
reply-original-failed = That call ended with a { $status }, but it may still have been carried out.

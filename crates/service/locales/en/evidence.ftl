# 429s that no limit is shown to explain, and logs that contradict their policy.

misfit-heading = The policy does not fit this log, so its verdicts may be wrong.
misfit-unexplained = Of { $refused } refusals, { $unexplained } came when no limit was full. The policy may lack a limit, have too high a “max” or count by the wrong thing, or the log may lack requests.
misfit-overruns = { $allowed ->
        [one] One request was
       *[other] { $allowed } requests were
    } allowed although { $limits } was full. Check its “max”, “algorithm” and “counts”.

verdict-deduced = Only the “{ $limit }” limit can have refused this request. It allows { $who } { $allowance }, though the log does not show all of them.
verdict-unseen = This request got a 429, but the log shows too little of the time before it to say whether { $limits } was full.
verdict-upstream = This 429 came from the service behind the gateway, and not from one of the policy's limits.
verdict-limiter_outage = This request was refused along with nearly every other, whatever its caller had sent.
grounds-unseen = The requests in the log come to less than half of that limit.
grounds-upstream = The gateway's log gives 429 as the service's own answer.
grounds-limiter_outage = The limiter or its store was probably down. One counter that all callers share would look the same.
settle-earlier = Start the log at least one window earlier, so that it shows what spent the counter.

cause-upstream = Refused by the service
cause-limiter_outage = Probable limiter outage
evidence-upstream = The request passed the gateway's limits, and the service behind it answered 429.
evidence-limiter_outage = Nearly every caller was refused at once: the limiter was down, or a limit that all share was full.
evidence-outage = From { $from } to { $to } at least, { $callers } callers that were far from every limit had { $refused } requests refused, while { $allowed ->
        [0] none was
        [one] one was
       *[other] { $allowed } were
    } allowed.
check-upstream = Look for a limit in the service, or in something that it calls. If the limits in this policy are the service's own, check that the log holds every request that they count.
check-limiter_outage = Check the limiter and the store of its counters at that time, and whether it should refuse or allow requests while that store is down.

evidence-several-callers = { $callers } callers on one address made { $requests } requests, against { $allowance }; the busiest had { $busiest } let through.
evidence-workers = Every Cloudflare Worker calls from this one address, so they all share its counter.
factor-preflights = Preflight requests
evidence-preflights = { $preflights } of the { $admitted } requests let through were OPTIONS requests, which browsers send before a call to another site.
remedy-preflights = Browsers' OPTIONS requests spend this limit too. The API can leave them out of its count, or let browsers cache the answer with Access-Control-Max-Age.

step-failed_and_held = Failed or given up on; the API may have kept the key
original-ended = ended with { $status }

# Limits, their algorithms and overrides, and drift from the policy.

each-seconds = { $count ->
        [1] a second
       *[other] every { $count } seconds
    }
each-minutes = { $count ->
        [1] a minute
       *[other] every { $count } minutes
    }
each-hours = { $count ->
        [1] an hour
       *[other] every { $count } hours
    }
each-days = { $count ->
        [1] a day
       *[other] every { $count } days
    }
allowance-burst = { $rate } (up to { $burst } at once)
at-once = at once

algorithm-fixed = Windows follow the clock
algorithm-fixed_from_first = A window opens with its first request
algorithm-sliding_log = Each request counts for one window's length
algorithm-sliding_counter = The window slides, estimated from this clock window and the last
algorithm-token_bucket = A bucket of tokens that refills evenly
policy-overrides = Overrides
column-for = For

counts-tokens = Every request that finds a token, even if a later limit refuses it
evidence-volume-long = At least { $requests } requests came, against { $allowance }.
reply-reset-later = The limit allows requests again from { $time }.
window-in-part = The chart and the figures below go back only to the start of the minute before this request's.
remedy-long-lockout = Find and stop the job that is using a wrong or revoked key. The block lifts by itself once the failures are old enough.
keys-unlike = These keys have different limits. The figures and the chart above use that of { $key }: choose another key to see its own.
current-unopened = Opens with your next request
current-sliding = Falls as requests age
current-refilling = Falls as the bucket refills
own-summary-bucket-room = Your biggest burst { $when } took { $peak } of the { $max } requests that “{ $limit }” allows at once, which left { $headroom } to spare.
own-summary-bucket-empty = Your biggest burst { $when } took all { $max } requests that “{ $limit }” allows at once.

grounds-authenticated = No counter proves it, but the source shows that authentication ran, so the limits before it were passed.
grounds-unauthenticated = No counter proves it, but the source shows that authentication never ran, so no limit after it was reached.

legend-policy-change = Policy changed
chart-policy-change = The policy changed on { $time }

drift-steady = For “{ $limit }”, the policy says { $max }; { $observed } were allowed in each window since { $since } (last seen { $last }, for example for { $subject }).
drift-varying = For “{ $limit }”, the policy says { $max }; up to { $observed } were allowed in a window since { $since } (last seen { $last }, for example for { $subject }).
drift-short = For “{ $limit }”, the policy says { $max }; refusals began after { $observed } in a window since { $since } (last seen { $last }, for example for { $subject }).
drift-remedy = If the limit has changed, apply a new version of the policy from that time.

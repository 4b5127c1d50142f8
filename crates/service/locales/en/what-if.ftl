# Replaying a stored period under a changed policy.

section-what-ifs = What-if
what-ifs-answer = See which hits { $when } would vanish, appear or only move if a limit were different.
what-ifs-read-only = A what-if replays stored requests under a changed policy. Ops and admins can start one.
what-ifs-earlier = Earlier what-ifs
no-what-ifs = None has been run yet.
what-if-new = Change the limits
what-if-new-note = This only replays the period. It changes neither the API nor its policy here.
what-if-start = Replay
what-if-whole = Or edit the whole policy
what-if-policy = The changed policy
what-if-not-started = Nothing was replayed: { $why }
setting-max = Max
setting-window = Window
setting-burst = Burst
setting-algorithm = Algorithm
setting-ipv6_prefix = IPv6 prefix
column-before = Before
column-after = After
column-vanish = Vanish
column-appear = Appear
column-move = Move

what-if-unchanged = The policy unchanged
what-if-queued = Waiting
what-if-running = Replaying
what-if-cancelled = Cancelled
what-if-failed = Failed
what-if-queued-answer = It is waiting for a server to take it on.
what-if-running-answer = It has replayed { $pct }% of the period. It goes on if you leave this page.
what-if-cancelled-answer = It was cancelled at { $pct }%, and has no result.
what-if-failed-answer = It failed. The server's log has the cause.
what-if-cancel = Cancel
what-if-refresh = Refresh

what-if-same = Nothing would change: { $hits } of { $events } requests would be refused, as they were.
what-if-answer = Of { $events } requests, { $after } would be refused instead of { $before }: { $parts }.
what-if-vanished = { $hits ->
        [1] one hit vanishes
       *[other] { $hits } hits vanish
    }
what-if-appeared = { $hits ->
        [1] one new hit appears
       *[other] { $hits } new hits appear
    }
what-if-moved = { $hits ->
        [1] one only moves
       *[other] { $hits } only move
    } to another limit
what-if-move = From { $from } to { $to }: { $hits }.
what-if-vanish-note = Refused then, and allowed with the change
what-if-appear-note = Allowed then, and refused with the change
what-if-move-note = Still refused, but by another limit
what-if-by-limit = By limit
what-if-by-tenant = By tenant
what-if-by-tenant-note = The most changed first.
what-if-undecided = undecided
what-if-no-tenant = Tied to no tenant
what-if-no-hits = No request is refused, with the change or without it.
what-if-cut = Only the first { $shown } are shown. The JSON has them all.

caveat-later-steps = Refused users' later steps are not in the history. Had they been let through, they would have sent more requests, so a looser limit may help less than this shows. Their retries are replayed as logged.
caveat-unreproduced = Under the real policy, the replay answers { $requests } of the requests otherwise than the log did: its clock is off, it lacks events or fields, or the policy is stale. Where the change makes no difference to them, they are left as logged.
caveat-unchecked = The log names no tenant or key for { $hits } of the hits that vanish, so a later limit might still refuse them.
caveat-whole-seconds = The log has only whole seconds, so each second's requests are taken as evenly spaced. If they came in tighter bursts, a bucket or a sliding window would refuse more than this shows.
caveat-versions = The real policy changed during this period. The what-if applies one policy to all of it.

# Sections and states

section-launches = Launches
section-planner = Planner
portal-section-launches = Launches
state-announced = Announced
state-fits = Fits
state-deploy_needed = Deploy needed
state-deploy-by = Deploy needed by { $date }
state-deployed = Deployed
state-not-deployed = Not deployed
state-still-fails = Marked deployed, still fails
does-not-fit = Does not fit

# The answer

plan-needs-deploy = Needs a deploy: { $failed } of { $users } would fail, most of them at the { $limit } limit, assuming { $assuming }.
plan-fits = Fits: { $failed } of { $users } would fail, within the 1% allowed, assuming { $assuming }.
plan-fits-wholly = Fits: no failure is expected among { $users }, assuming { $assuming }.
plan-turns = It fits with { $more } shared addresses, and not with { $fewer }.
crowd-users = { $count ->
        [one] 1 user
       *[other] { $count } users
    }
crowd-items = { $count ->
        [one] 1 item
       *[other] { $count } items
    }
pace-none = None
pace-or-more = { $pace } or more
verdict-failing = { $failed } fail
planner-mistaken = This launch cannot be planned until a field is corrected.

# Assumptions. Each is a phrase, used within the answer and as an item of a list

assumed-steady = steady arrivals of { $pace } for { $length }
assumed-ramp = arrivals that rise from nothing over { $length } and average { $pace }
assumed-spike = a spike that users join after { $delay } min on average, within { $length }
assumed-job = a job that sends { $pace } for { $length }
assumed-mix = a mix of { $mix }
assumed-shared = { $share } of users behind { $addresses ->
        [one] 1 shared address
       *[other] { $addresses } shared addresses
    }
assumed-shared-guess = { $share } of users behind { $addresses } shared addresses (a guess)
assumed-own-addresses = each user has an address of their own
assumed-keys = { $keys ->
        [one] one API key
       *[other] { $keys } API keys, used in turn
    }
assumed-no-retry = a refused request is not tried again
assumed-retry-told = { $retries ->
        [one] one retry
       *[other] up to { $retries } retries
    } of a refused request, after Retry-After
assumed-retry-after = { $retries ->
        [one] one retry
       *[other] up to { $retries } retries
    } of a refused request, after { $seconds } s
assumed-start-device = the user's device starts each journey
assumed-start-backend = the backend starts each journey, from { $servers ->
        [one] one server
       *[other] { $servers } servers
    }
assumed-polling = { $polls ->
        [one] one poll
       *[other] { $polls } polls
    } for each result from { $servers ->
        [one] one server
       *[other] { $servers } servers
    }
assumed-webhooks = results come by webhook
assumed-baseline = the tenant's usual traffic adds { $rate } a minute
assumed-neighbours = other tenants make { $rate } requests a minute on each shared address
assumed-alone = there is no other traffic
assumed-overlaps = the users of { $names } at the same time
assumed-jitter = gaps between requests vary by { $share } either way

# Remedies

change-webhooks = Take webhooks in place of polling
change-retry_once = Retry once, after Retry-After
change-more_keys = Send with { $keys } API keys
change-lighter_flows = Less { $flows }: { $mix }
change-spread = Spread the launch evenly over { $length }, at { $pace }
change-pace = Slow the job to { $pace }, which takes { $length }

# The parts of a plan

stat-failing-p95 = { $margin } points; { $p95 } at p95, over { $runs } runs
stat-break = Breaks first
stat-break-when = After { $after }; a limit breaks in { $share } of runs
stat-break-never = Nobody was refused in any run
stat-safe = Safe rate
stat-safe-none = Even a trickle of users would fail, beside the other traffic
stat-safe-asked = This launch averages { $pace }
plan-required = Limits to deploy
plan-required-note = The smallest change under which at most 1% fail
plan-remedies = Without a deploy
plan-remedies-note = Each change simulated alone, best first. Open one to add another
plan-failures = Where they fail
plan-failures-note = The request at which each gives up
plan-addresses = With more or fewer shared addresses
plan-addresses-note = Only history tells how many a carrier uses. A difference within the ± may be chance
addresses-count = { $addresses }
addresses-assumed = { $addresses }, as assumed
plan-assumptions = Assumptions
plan-file = As a file for headroom plan
column-today = Today
column-needed = Needed
column-change = Change
column-failing = Failing
column-shared-addresses = Addresses
chart-forecast = The forecast count of { $limit } through the launch, against the limit
chart-forecast-tip = Forecast { $mean } of { $max }; { $p95 } at p95
chart-actual-tip = Actual { $peak }
after-length = After { $length }
legend-forecast = Forecast
legend-p95 = Up to p95
legend-actual = Actual

# The form

inputs-arrivals = Arrivals
inputs-addresses = Shared addresses
inputs-client = Integration
input-tenant = Tenant
input-name = Name
input-note = Note
input-starts_at = Starts
input-deploy_by = Deploy by (optional)
input-shape = Shape
input-shape-steady = Steady
input-shape-ramp = Ramp up
input-shape-spike = Spike after a push notification
input-shape-job = Bulk job
input-users_per_minute = Users a minute, on average
input-minutes = Minutes
input-spike_minutes = Mean minutes to react
input-job_size = Items
input-job_per_second = Items a second
input-baseline_users_per_minute = Usual traffic, a minute
input-mix = Mix, %
input-shared_pct = Users on mobile or office networks, %
input-shared_ips = Addresses
input-shared_ips-empty = Unknown
input-neighbour_requests_per_minute = Others' requests a minute on each
input-keys = API keys
input-starts_from = Journeys start from
input-starts_from-device = The user's device
input-starts_from-backend = The backend
input-results = Results come by
input-results-webhooks = Webhook
input-results-polling = Polling
input-poll_seconds = Seconds between polls
input-result_seconds = Seconds to a result
input-servers = Backend servers
input-retries = Retries after a 429
input-retry_seconds = Seconds before a retry
input-retry_seconds-empty = As told
input-jitter = Jitter
input-seed = Seed
flaw-missing = “{ $field }” needs a value.
flaw-unreadable = “{ $field }” cannot take that value. Counts are whole numbers, and none is negative.
flaw-out_of_range = “{ $field }” must be from { $least } to { $most }.
flaw-idle = “{ $field }” has no effect with these choices.
flaw-unknown_flow = “{ $field }” names a flow that the policy lacks.
flaw-not_shares = “{ $field }” needs at least one share above zero.
flaw-no_route = “{ $field }” needs a route that this API lacks.
flaw-too_many_users = A plan takes at most { $most } users. Lower “{ $field }”.
flaw-too_many_requests = A plan takes at most { $most } requests, with retries and other traffic. Lower those, or “{ $field }”.
flaw-too_long = A job may last at most a week. Raise “{ $field }”.
flaw-too_many_neighbours = A plan takes at most { $most } requests of other tenants, over all its addresses and minutes. Lower those, or “{ $field }”.
flaw-too_much_work = This launch is too large to plan on the server. Lower “{ $field }” or the other traffic, or run headroom plan, which can take as long as it needs.
planner-failed = Error: the server did not answer, so there is no plan for these figures. Press “Plan” to try again.
planner-failed-briefly = Error: no plan
planner-submit = Plan
planner-history = Start from this tenant's last 7 days
history-needs-tenant = Name a tenant first.
history-none = None of this tenant's users was seen in those days, so nothing has changed.
history-measured = Filled in from a sample of { $users }, over { $minutes } min of its traffic.
save-launch = Save as a launch
save-changes = Save changes to the launch
save-launch-note = The tenant sees its name, note, dates and state. Times are in { $zone }
objection-not_a_time = That date, time or time zone cannot be read.
objection-past_launch = An announced launch must start in the future.
objection-late_deploy = The deploy must be due before the launch starts.
objection-note_length = A note is plain text of at most 2,000 characters.
objection-too_many_launches = Ten of your launches already await review. Announce more once they have had it.
action-launch_added = Launch added
action-launch_changed = Launch reviewed
action-launch_deployed = Launch marked as deployed
action-launch_removed = Launch removed

# The list, and one launch

launches-none = No launch is coming.
launches-no-deploy = No deploy is due.
launches-deploys = { $launches ->
        [one] One launch needs a deploy, by
       *[other] { $launches } launches need a deploy, the first by
    } { $date }.
launches-waiting = { $launches ->
        [one] One announcement awaits
       *[other] { $launches } announcements await
    } review.
launches-coming = Coming
launches-past = Past
launches-empty = Tenants announce launches in their portal, and ops saves them from the planner.
launches-plan = Plan a launch
column-starts = Starts
column-launch = Launch
column-state = State
launch-standing = Where it stands
launch-when = When
launch-due = Deploy by
launch-adjust = Open in the planner
launch-review = Accept these figures
launch-deploy = Mark as deployed
launch-undeploy = Mark as not deployed
launch-remove = Remove
launch-remove-question = The launch goes from this list, and from the tenant's portal.
launch-outdated = The policy no longer has a flow or route that this launch uses. Open it in the planner and save it again.
launch-not-planned = This launch has no plan. { $why }
launch-overlaps = Judged together with
launch-limits-from = Judged by the limits from
launch-marked-deployed = Marked as deployed
launch-unapplied = It is marked as deployed, but it does not fit the policy that Headroom holds. Register the deployed limits with headroom policy apply.
actual-no-data = The API has logged nothing since this launch began, so there is nothing to compare.
actual-over = { $refused ->
        [one] One request was
       *[other] { $refused } requests were
    } refused during this launch, against { $forecast } forecast.
actual-so-far = So far { $refused ->
        [one] one request has
       *[other] { $refused } requests have
    } been refused, against { $forecast } forecast by now.
actual-lost = { $journeys ->
        [one] One journey was
       *[other] { $journeys } journeys were
    } lost.
actual-title = Forecast against actual
actual-note = All of the tenant's traffic during the launch
column-forecast-refused = Refusals forecast
column-actual-refused = Actual refusals
column-forecast-peak = Peak forecast
column-actual-peak = Actual peak

# The brief

brief-open = Deploy brief
brief-title = Deploy brief for { $api }
brief-back = Back to the launch
brief-print = Print
brief-unneeded = This launch fits the limits that are in effect at its start, so there is nothing to deploy.
brief-unreviewed = These are the tenant's own figures. Ops has not reviewed them.
brief-raise = { $limit } from { $from } to { $to }
brief-answer = By { $due }, raise { $raises }. Otherwise { $failed } of the { $users } that { $tenant } expects on { $start } will fail.
brief-diff = Policy diff
brief-diff-note = Deploy these values in the API, then register them with headroom policy apply
brief-evidence = Evidence
reach-title = Whom it reaches
reach-everyone = The change reaches every tenant, and stays until another deploy undoes it.
reach-shield = Raising { $limit } weakens the flood shield: any one address can put { $times } times as many requests through authentication.
reach-address = Raising { $limit } lets any one address make { $times } times as many requests.
reach-may-override = This policy allows overrides, which could raise a tenant or key limit for this tenant alone.
reach-override = The change to { $limit } is in this tenant's own override, and reaches no other.
quiet-title = Quietest hours to deploy in
quiet-note = By the API's mean traffic at each hour of the day, over the last { $hours } h
quiet-none = There is not yet a whole hour of traffic to tell from.
quiet-too-late = None of the measured hours comes round again before the deploy is due.
column-last-chance = Last one before it is due
column-of-busiest = Of the busiest hour

# The portal

own-launches = Your launches
own-launches-none = Expecting more traffic than usual? Announce it some days ahead, so that the limits can be checked against it in time.
own-launch-announced = “{ $name }”, on { $start }, is announced and awaits review.
own-launch-fits = “{ $name }”, on { $start }, fits the limits.
own-launch-deploy_needed = “{ $name }”, on { $start }, does not fit the limits.
own-launch-deployed = “{ $name }”, on { $start }, fits the limits, which were raised for it.
own-launch-limits-fixed = They cannot be raised for one account, only for every customer at once. Spread the launch over more time, or talk to support.
own-launch-limits-adjustable = They can be raised for your account: ask support, or spread the launch over more time.
own-launch-limits-from = That is under the limits that take effect on { $date }, not today's.
own-limits-from = From { $date }
own-limits-change = The limits change on { $date }. The new ones are listed below today's.
own-limits-ceilings = The users a minute below are a ceiling. Users arrive at random and share addresses, so a launch can fail well under it.
announce-title = Announce a launch
announce-note = Estimates will do. Count only the traffic on top of your usual
announce-more = Anything else that we should know
announce-submit = Announce
announce-view-as = Only the tenant itself can announce a launch here. Ops enters one from the planner.

# Alerts, their rules and their destinations.

section-alerts = Alerts
alerts-answer = { $open ->
        [0] No alert is open
        [1] One alert is open
       *[other] { $open } alerts are open
    }, and { $ended ->
        [0] none
        [1] one
       *[other] { $ended }
    } ended { $when }.
alerts-open = Open
alerts-ended = Ended
alerts-answer-many = There were { $shown } alerts or more { $when }. These are the open ones, and then the newest.
alerts-set-up = Rules and destinations
no-open-alerts = Nothing needs attention. Only events that are posted as they happen raise alerts; imports never do.
no-ended-alerts = No alert ended in this period.

rule-near_limit = Tenant near a limit
rule-lost_journeys = Journeys lost
rule-idempotency_spike = Idempotency spike
rule-drift = Drift from the policy
rule-silent_source = Silent source
rule-near_limit-when = A tenant goes above { $threshold }% of a limit.
rule-lost_journeys-when = An episode costs at least { $threshold ->
        [1] one journey
       *[other] { $threshold } journeys
    }.
rule-idempotency_spike-when = A tenant's idempotency errors reach { $threshold } in a minute, and three times its usual rate.
rule-drift-when = A limit allows more, or less, than the policy says.
rule-silent_source-when = A source that has posted before sends nothing for { $threshold } min.

trouble-near_limit = Tenant { $tenant } reached { $share } of the limit { $limit } ({ $peak } of { $max }).
trouble-key = The key is { $key }.
trouble-lost_journeys = { $lost ->
        [1] One journey has
       *[other] { $lost } journeys have
    } not finished since the limit { $limit } refused { $hits ->
        [1] one request
       *[other] { $hits } requests
    } from { $subject }.
trouble-hurt = It hurt { $tenants }.
trouble-others = others
trouble-cause = Cause: { $cause }.
trouble-idempotency_spike = Tenant { $tenant } met { $errors } idempotency { $errors ->
        [1] error
       *[other] errors
    } in one minute, against { $before } in the whole day before.
trouble-drift = The limit { $limit } allowed { $observed } in a window, and the policy says { $max }.
trouble-drift-ended = The limit { $limit } allowed { $observed } in a window while the policy said { $max }.
trouble-silent_source = The source { $source } stopped posting on { $since }.
trouble-source-back = The source { $source } is posting again.

notice-opened = Alert on { $api }: { $what }
notice-ended = Ended on { $api }: { $what }
notice-test = This is a test from Headroom. Alerts will arrive here.
alert-evidence = See the evidence
alert-open-site = Open Headroom

## Admin

admin-alerts = Alerts
admin-alerts-answer = Each destination is told once when an alert opens, and once when it ends.
column-destination = Destination
column-format = Format
column-message = Message
destinations = Destinations
no-destinations = No destination exists yet, so alerts show only on their page.
destination-webhook = Signed webhook
destination-slack = Slack-compatible
destination-add = Add destination
destination-add-note = A signed webhook follows Standard Webhooks. You get its secret next.
destination-url = URL
destination-test = Send a test
destination-gone = It answered 410, and is off until a test succeeds.
destination-remove-question = It gets no more alerts, and its deliveries are forgotten.
test-delivered = The test was delivered.
test-failed = The test was not delivered: { $why }.
reveal-signing-secret = Here is the secret that verifies its messages
rules = Rules
rules-note = They apply to every API.
rule-threshold = Threshold of “{ $rule }”
deliveries = Recent deliveries
deliveries-note = A message that fails is tried again for two days.
no-deliveries = Nothing has been sent yet.
delivery-delivered = Delivered
delivery-waiting = Waiting
delivery-failed = Failed
delivery-next = After attempt { $attempts }, next at { $time }
delivery-resend = Send again

objection-not_a_url = A destination's URL starts with https:// or http://, and has at most 2,048 bytes.
objection-private_address = That address is private. To allow it, list it in HEADROOM_PRIVATE_DESTINATIONS.
objection-destination_taken = A destination has that name already.
objection-threshold = A threshold is a whole number from 1 up to 100 for a percentage, 10,080 for minutes or a million for a count. Drift has none.
action-destination_added = Destination added
action-destination_removed = Destination removed
action-alert_rule_set = Alert rule set

# What to change, addressed to whoever makes the calls. No remedy may offer a higher limit.
# Each must be true of every API. What is true of one belongs in its policy's [advice].

remedy-auth_lockout = Find and stop the job that is using a wrong or revoked key. The block lifts within a minute.
remedy-bad_key = Fix the API key. A refusal by a rate limit does not show that a key is valid.
remedy-polling = Check the status less often, and wait longer each time that the result is not ready.
remedy-shared_ip = Try again after a short wait, and tell the user that their network is busy.
remedy-option = Use { $option } only where it pays: it makes { $times } times the requests. One address fits about { $with } users a minute with it, and about { $without } without it.
remedy-shared_key = Give each job an API key of its own. Jobs that share a key share its budget.
remedy-volume = Pace or queue these calls so that they stay within the limit.
remedy-tell-us = Tell us early when you expect more traffic.
remedy-wait = Wait until the limit has room again, then retry.
remedy-early_retries = Do not repeat a refused request at once. Wait, and wait longer after each refusal.
remedy-futile_retries = Do not repeat a request that waiting cannot cure, such as one that got a 400 or a 404. It fails again, and spends budget.
remedy-speculative_init = Make the first call only when the user begins, and not ahead of time.
remedy-boundary_burst = Do not rely on a burst across a window's edge. It is allowed, but only with that exact timing.
remedy-proxy_address = Make sure that each client's real address reaches the API. A proxy is putting its own in its place.
remedy-own-address = For calls from a server, use an outgoing address that is yours alone.
remedy-back-off = Try again after a pause that grows with each attempt.
remedy-if-yours = If they were yours: { $remedies }
remedy-if-not-yours = If not: { $remedies }
remedy-idempotency_conflict = Use one idempotency key for each operation. Store it with your record, and reuse it only for retries of that same call.
remedy-idempotency_in_progress = Wait for the first call to end, then repeat the call unchanged.
remedy-idempotency_unsupported = Send no idempotency key with multipart uploads.

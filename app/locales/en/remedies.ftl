# What to change, addressed to whoever makes the calls. No remedy may offer a higher limit.

remedy-auth_lockout = Find and stop the job that is using a wrong or revoked key. The block lifts within a minute.
remedy-bad_key = Fix the API key. A 429 does not show that a key is valid: the key is not read on a refused request.
remedy-polling = Use webhooks for results. If you must poll, do it once a second or slower, with back-off; a result takes 2 to 3 seconds.
remedy-secret-key = Poll only from your server. Status needs a secret key, which must never reach a browser.
remedy-shared_ip = Handle rate_limited in the widget's error event, and tell the user that their network is busy.
remedy-option = Use { $option } only where it pays: it makes { $times } times the requests. One address fits about { $with } users a minute with it, and about { $without } without it.
remedy-announce = Tell us before a mobile launch or campaign.
remedy-shared_key = Give each job an API key of its own. Jobs that share a key share its budget.
remedy-volume = Pace or queue these calls so that they stay within the limit.
remedy-campaigns = For bulk sends, use campaigns where the API has them.
remedy-tell-us = Tell us early when you expect more traffic.
remedy-neighbours = Retry after the wait in Retry-After. For calls from a server, use an outgoing address that is yours alone.
remedy-wait = Wait for the time in Retry-After before you try again.
remedy-early_retries = Read Retry-After, and back off on 429 and 5xx.
remedy-uploads = Retry an upload once, then show the error.
remedy-futile_retries = Retry no 4xx but 429. The others fail again, and each try spends budget.
remedy-speculative_init = Start a journey when the user begins, not on each page view.
remedy-boundary_burst = Do not rely on a burst across a window's edge. It is allowed, but only with that exact timing.
remedy-proxy_address = Make sure that each client's real address reaches the API. A proxy is putting its own in its place.
remedy-conflict = Use one idempotency key for each operation. Store it with your record, and reuse it only for retries of that same call.
remedy-in-progress = Wait for the first call to end, then repeat the call unchanged.
remedy-unsupported = Leave the Idempotency-Key header off multipart uploads.

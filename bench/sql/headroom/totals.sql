SELECT coalesce(sum(events), 0)::bigint, coalesce(sum(hits), 0)::bigint FROM volume WHERE grain = 'day'

-- Allowed requests, spread evenly over some seconds. Each is from a tenant drawn at random, on that tenant's address.
SELECT to_json({
    ts: strftime(TIMESTAMPTZ '$start' + to_milliseconds(n * $seconds * 1000 // $events), '%Y-%m-%dT%H:%M:%S.%gZ'),
    id: printf('%016x', hash(n)),
    ip: printf('100.%d.%d.%d', 64 + tenant // 65536, tenant // 256 % 256, tenant % 256),
    method: 'GET',
    path: '/orders',
    status: 200,
    tenant: 'tenant-' || tenant
})
FROM (SELECT n, (hash('tenant', n) % $tenants)::bigint AS tenant FROM range($events) AS numbers (n))

{
    ts: 'TIMESTAMP', id: 'VARCHAR', ip: 'VARCHAR', method: 'VARCHAR', path: 'VARCHAR', status: 'USMALLINT',
    tenant: 'VARCHAR', key: 'VARCHAR', journey: 'VARCHAR', error: 'VARCHAR', retry_after: 'UINTEGER',
    "limit": 'VARCHAR', idempotency_key: 'VARCHAR', body_hash: 'VARCHAR', replayed: 'BOOLEAN', content_type: 'VARCHAR',
    duration_ms: 'UINTEGER', request_bytes: 'UBIGINT', user_agent: 'VARCHAR', asn: 'UINTEGER', country: 'VARCHAR'
}

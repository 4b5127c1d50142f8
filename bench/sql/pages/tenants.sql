SELECT DISTINCT tenant FROM usage WHERE api = 'verify' AND grain = 'day' ORDER BY tenant

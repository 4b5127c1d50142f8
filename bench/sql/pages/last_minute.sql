SELECT max(start) FROM volume WHERE api = 'verify' AND grain = 'minute'

-- Remove a named model and free its bytes.
local model = key('model', args.owner, args.model)
count('stored_bytes', 0 - ledger_entry(model))
redis.call('HDEL', key('ledger'), model)
redis.call('ZREM', key('models', args.owner), args.model)
return redis.call('UNLINK', model)

-- Create or replace a named model, whose fields are ARGV[2...]. Its key is also its id in the ledger.
local model = key('model', args.owner, args.model)
if not has_room(model) then
  return 'store_full'
end
redis.call('HSET', model, unpack(ARGV, 2))
charge(model, args.owner, args.bytes)
return redis.call('ZADD', key('models', args.owner), 0, args.model) == 1 and 'created' or 'replaced'

-- The names of the workers that are there. Given a name, first record that it is for `valid` ms.
if args.name then
  redis.call('ZADD', key('workers'), now + args.valid, args.name)
  redis.call('ZREMRANGEBYSCORE', key('workers'), 0, now)
end
return redis.call('ZRANGE', key('workers'), now + 1, '+inf', 'BYSCORE')

-- Extend a lease and record progress. 0: the job was cancelled, deleted or given to another.
if not holds_lease(read(args.id), args.token) then
  return 0
end
redis.call('ZADD', key('running'), now + args.lease, args.id)
redis.call('HSET', key('job', args.id), 'fraction', args.fraction, 'stage', args.stage)
return 1

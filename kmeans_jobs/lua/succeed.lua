-- Commit a result and its staged arrays, for the holder of the lease alone. ARGV[2...] is the result.
local job, record = read(args.id), key('job', args.id)
local staged = record .. ':output:' .. args.token
if not holds_lease(job, args.token) then
  redis.call('UNLINK', staged)
  return job and job.status == 'succeeded' and job.token == args.token and 'committed' or 'refused'
end
if redis.call('HLEN', staged) ~= args.fields then
  return 'incomplete'
end
redis.call('RENAME', staged, record .. ':output')
redis.call('HSET', record, 'fraction', 1, 'stage', 'done', unpack(ARGV, 2))
conclude(job, 'succeeded', args.bytes)
return 'committed'

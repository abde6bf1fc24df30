-- Lease the oldest job of a lane. Returns its record.
for _, id in ipairs(redis.call('ZRANGE', key('running'), 0, -1)) do
  if redis.call('HGET', key('job', id), 'token') == args.token then
    return whole_record(id)
  end
end
local id = redis.call('ZPOPMIN', key('queued', args.lane))[1]
local job = id and read(id)
if not job then
  return nil
end
set_status(job, 'running')
redis.call('HSET', key('job', id), 'token', args.token, 'started_at', now, 'stage', 'loading',
  'attempts', job.attempts + 1)
redis.call('ZADD', key('running'), now + args.lease, id)
if job.attempts == '0' then
  observe('wait', now - math.floor(job.order / 1000))
end
return whole_record(id)

-- Recover the jobs of lost workers and forget expired ones. Returns the ids requeued and failed.
local requeued, failed = {}, {}
-- After a gap in the sweeps it may have been Redis that was away, so that no worker could renew.
if not redis.call('SET', key('swept'), 1, 'PX', args.gap, 'GET') then
  for _, id in ipairs(redis.call('ZRANGE', key('running'), 0, -1)) do
    redis.call('ZADD', key('running'), 'GT', now + args.grace, id)
  end
end
for _, id in ipairs(redis.call('ZRANGE', key('running'), 0, now, 'BYSCORE')) do
  local job = read(id)
  if not job then
    redis.call('ZREM', key('running'), id)
  elseif tonumber(job.attempts) >= args.max_attempts then
    fail(job, args.error)
    table.insert(failed, id)
  else
    enqueue(job)
    count('retries')
    table.insert(requeued, id)
  end
end
forget_expired()
return { requeued, failed }

local job = read(args.id)
if job and job.owner == args.owner and (job.status == 'queued' or job.status == 'running') then
  redis.call('HSET', key('job', args.id), 'stage', 'cancelled')
  conclude(job, 'cancelled', 0)
  return 1
end
return 0

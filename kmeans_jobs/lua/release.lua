-- Hand a job back at no cost in attempts: its worker is shutting down.
local job = read(args.id)
if not holds_lease(job, args.token) then
  return 0
end
redis.call('HINCRBY', key('job', args.id), 'attempts', -1)
enqueue(job)
return 1

local job = read(args.id)
if not job or job.owner ~= args.owner then
  return 0
end
forget(args.id)
redis.call('PUBLISH', key('ended'), args.id)
return 1

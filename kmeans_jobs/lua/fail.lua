local job = read(args.id)
if not holds_lease(job, args.token) then
  return 0
end
fail(job, args.error)
return 1

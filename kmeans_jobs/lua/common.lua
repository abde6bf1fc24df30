-- Put before every script. Each script is one transition of a job, takes one JSON argument, reads
-- the clock from Redis, and may be repeated when its reply was lost.
--
-- The keys, all under "kmeans:":
--   job:ID               hash  the job's record
--   job:ID:input         hash  its arrays, until it ends
--   job:ID:output        hash  the arrays of its result (staged at job:ID:output:TOKEN)
--   model:OWNER:NAME     hash  a named model
--   models:OWNER         zset  their names
--   idempotency:DIGEST   text  the id of the job that an Idempotency-Key made
--   index:OWNER:STATUS   zset  id -> time created; STATUS is also "all"
--   queued:LANE          zset  id -> time created
--   running              zset  id -> end of its lease
--   expiry               zset  id -> when an ended job or an unfinished upload is forgotten
--   ledger               hash  id -> "BYTES OWNER"; outlives the keys that Redis expires itself
--   stats                hash  counters, histograms and the total of stored bytes
--   workers              zset  name -> when it counts as gone
--   swept                text  exists while sweeps follow each other with no gap
--   messages:LANE        list  Celery's queue
local args = cjson.decode(ARGV[1])
local clock = redis.call('TIME')
local now_us = clock[1] * 1e6 + clock[2]
local now = math.floor(now_us / 1000)

local function key(...)
  return 'kmeans:' .. table.concat({ ... }, ':')
end

local function read(id)
  local names = { 'owner', 'status', 'lane', 'token', 'order', 'started_at', 'ttl', 'attempts',
    'idempotency', 'record_bytes' }
  local job = { id = id }
  for i, value in ipairs(redis.call('HMGET', key('job', id), unpack(names))) do
    job[names[i]] = value
  end
  return job.status and job
end

local function whole_record(id)
  return { id, redis.call('HGETALL', key('job', id)) }
end

local function count(name, amount)
  redis.call('HINCRBY', key('stats'), name, amount or 1)
end

-- Bucket i of a histogram holds durations up to 2^i milliseconds.
local function observe(name, milliseconds)
  count(name .. ':' .. math.ceil(math.log(math.max(milliseconds, 1)) / math.log(2)))
  count(name .. ':sum', math.max(milliseconds, 0))
end

local function ledger_entry(id)
  local bytes, owner = string.match(redis.call('HGET', key('ledger'), id) or '', '(%d+) (.+)')
  return tonumber(bytes) or 0, owner
end

local function charge(id, owner, bytes)
  count('stored_bytes', bytes - ledger_entry(id))
  redis.call('HSET', key('ledger'), id, string.format('%d %s', bytes, owner))
end

-- Take a job out of its queue or its lease, and drop what its worker has staged.
local function withdraw(job)
  redis.call('ZREM', key('queued', job.lane), job.id)
  redis.call('ZREM', key('running'), job.id)
  if job.token then
    redis.call('UNLINK', key('job', job.id, 'output', job.token))
  end
end

local function set_status(job, status)
  redis.call('ZREM', key('index', job.owner, job.status), job.id)
  redis.call('ZADD', key('index', job.owner, status), job.order, job.id)
  redis.call('HSET', key('job', job.id), 'status', status)
end

local function holds_lease(job, token)
  return job and job.status == 'running' and job.token == token
end

local function enqueue(job)
  withdraw(job)
  set_status(job, 'queued')
  redis.call('HDEL', key('job', job.id), 'token', 'started_at')
  redis.call('HSET', key('job', job.id), 'fraction', 0, 'stage', 'queued')
  redis.call('ZADD', key('queued', job.lane), job.order, job.id)
end

local function conclude(job, status, result_bytes)
  local record, expires_at = key('job', job.id), now + job.ttl
  withdraw(job)
  set_status(job, status)
  redis.call('HSET', record, 'finished_at', now, 'expires_at', expires_at)
  redis.call('UNLINK', record .. ':input')
  redis.call('PEXPIREAT', record, expires_at)
  redis.call('PEXPIREAT', record .. ':output', expires_at)
  if job.idempotency then
    redis.call('PEXPIREAT', key('idempotency', job.idempotency), expires_at)
  end
  redis.call('ZADD', key('expiry'), expires_at, job.id)
  charge(job.id, job.owner, job.record_bytes + result_bytes)
  count('ended:' .. status)
  if job.started_at then
    observe('run', now - job.started_at)
  end
  redis.call('PUBLISH', key('ended'), job.id)
end

local function fail(job, error)
  redis.call('HSET', key('job', job.id), 'error', error, 'stage', 'failed')
  conclude(job, 'failed', #error)
end

local function forget(id)
  local job, bytes, owner = read(id), ledger_entry(id)
  if job then
    withdraw(job)
    if job.idempotency then
      redis.call('UNLINK', key('idempotency', job.idempotency))
    end
  end
  if owner then
    for _, status in ipairs({ 'all', 'queued', 'running', 'succeeded', 'failed', 'cancelled' }) do
      redis.call('ZREM', key('index', owner, status), id)
    end
    count('stored_bytes', -bytes)
    redis.call('HDEL', key('ledger'), id)
  end
  redis.call('UNLINK', key('job', id), key('job', id, 'input'), key('job', id, 'output'))
  redis.call('ZREM', key('expiry'), id)
end

local function forget_expired()
  for _, id in ipairs(redis.call('ZRANGE', key('expiry'), 0, now, 'BYSCORE', 'LIMIT', 0, 1000)) do
    forget(id)
  end
end

-- Whether the store can hold `args.bytes` for this id, in place of what it holds for it now.
local function has_room(id)
  forget_expired()
  local stored = tonumber(redis.call('HGET', key('stats'), 'stored_bytes')) or 0
  local growth = args.bytes - ledger_entry(id)
  return growth <= 0 or stored + growth <= args.max_stored_bytes
end

-- Why a submission makes no new job, if it makes none.
local function refusal()
  local first = args.idempotency and redis.call('GET', key('idempotency', args.idempotency))
  if first then
    local same = redis.call('HGET', key('job', first), 'fingerprint') == args.fingerprint
    return same and { 'repeated', whole_record(first) } or { 'different' }
  end
  local queued = redis.call('ZCARD', key('queued', 'small')) + redis.call('ZCARD', key('queued', 'large'))
  local verdict = args.bytes > args.max_stored_bytes and 'too_large'
    or queued >= args.max_queued and 'queue_full'
    or not has_room(args.id) and 'store_full'
  return verdict and { verdict }
end

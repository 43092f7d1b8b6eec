-- Every change to a cluster's jobs, each as one atomic step. ARGV is an operation, the node's engine version and the
-- operation's own arguments. Keys start with the format's version:
--   job:ID           a job's record; a "call" is one without a sequence, made for a request that waits
--   task:N           one computation, members:N its jobs in order of arrival, flight:KEY the task that makes KEY
--   tasks:ENGINE     a stream of tasks; a pending entry is a lease, and its idle time the lease's age
--   small:ENGINE     the small tasks in that stream, by arrival; a hint, since nodes of version 0.1 do not update it
--   jobs, jobs:S     job ids by sequence, in all and by status; ended by end; calls by when their node must renew them
--   waiting          the tasks that nobody holds; engines holds when a worker of each engine was last seen
-- A small task that passes the others moves to the stream of the engine "ENGINE:express", which only holds leases. Nodes
-- of version 0.1 take that for one more engine, and so can cancel and adopt its tasks.
local PREFIX, GROUP = 'fracture:1:', 'workers'
local QUEUED, RUNNING, SUCCEEDED, FAILED, CANCELLED = 0, 1, 2, 3, 4
local MOST_CRASHES, BATCH, ENDED_CALL_MS, ORPHAN_MS = 3, 100, 60000, 60000
local OUTCOME = {'key', 'cached', 'report', 'error_status', 'error_code', 'error_parameter', 'error_detail',
                 'queue', 'read', 'cut', 'write'}

local engine, express = ARGV[2], ARGV[2] .. ':express'
local now, is_full

local function on(command, key, ...)
  return redis.call(command, PREFIX .. key, ...)
end

local function ensure_stream(lane)
  if on('EXISTS', 'tasks:' .. lane) == 0 then
    redis.call('XGROUP', 'CREATE', PREFIX .. 'tasks:' .. lane, GROUP, '0', 'MKSTREAM')
  end
end

local function set_status(id, status)
  local job = on('HMGET', 'job:' .. id, 'status', 'sequence')
  on('HSET', 'job:' .. id, 'status', status)
  if job[2] then
    if job[1] then on('ZREM', 'jobs:' .. job[1], id) end
    on('ZADD', 'jobs:' .. status, job[2], id)
  end
  return job[2]
end

local function start_job(id)
  set_status(id, RUNNING)
  on('HSET', 'job:' .. id, 'started', now)
end

local function end_job(id, status, outcome, progress)
  for i, name in ipairs(OUTCOME) do
    if outcome[i] and outcome[i] ~= '' then on('HSET', 'job:' .. id, name, outcome[i]) end
  end
  on('HSET', 'job:' .. id, 'finished', now, 'progress', status == SUCCEEDED and 1 or progress or 0)
  on('HDEL', 'job:' .. id, 'task')
  if status == SUCCEEDED then on('HSETNX', 'job:' .. id, 'started', now) end
  if set_status(id, status) then
    on('ZADD', 'ended', now, id)
  else
    on('ZREM', 'calls', id)
    on('PEXPIRE', 'job:' .. id, ENDED_CALL_MS)
  end
  on('PUBLISH', 'ends', id)
end

local function leave_stream(task)
  local place = on('HMGET', 'task:' .. task, 'engine', 'entry')
  on('XACK', 'tasks:' .. place[1], GROUP, place[2])
  on('XDEL', 'tasks:' .. place[1], place[2])
  on('SREM', 'waiting', task)
  on('ZREM', 'small:' .. place[1], task)
end

local function join_stream(task, lane)
  ensure_stream(lane)
  on('HSETNX', 'engines', lane, now)
  local entry = on('XADD', 'tasks:' .. lane, '*', 'task', task)
  on('HSET', 'task:' .. task, 'engine', lane, 'entry', entry)
  return entry
end

local function enqueue(task)
  join_stream(task, engine)
  if on('HGET', 'task:' .. task, 'small') == '1' then on('ZADD', 'small:' .. engine, now, task) end
  on('HDEL', 'task:' .. task, 'owner', 'progress')
  on('SADD', 'waiting', task)
  for _, id in ipairs(on('LRANGE', 'members:' .. task, 0, -1)) do
    set_status(id, QUEUED)
    on('HDEL', 'job:' .. id, 'started')
  end
end

local function ground(task)
  local flight = 'flight:' .. on('HGET', 'task:' .. task, 'key')
  if on('GET', flight) == task then on('DEL', flight) end
end

-- All of the task's jobs but the first count as cached.
local function end_task(task, status, outcome)
  local progress = on('HGET', 'task:' .. task, 'progress')
  for _, id in ipairs(on('LRANGE', 'members:' .. task, 0, -1)) do
    end_job(id, status, outcome, progress)
    outcome[2] = status == SUCCEEDED and '1' or ''
  end
  leave_stream(task)
  ground(task)
  redis.call('DEL', PREFIX .. 'task:' .. task, PREFIX .. 'members:' .. task)
end

local function open_record(id, key, listed)
  on('HSET', 'job:' .. id, 'key', key, 'created', now)
  if listed then
    local sequence = on('INCR', 'sequence')
    on('HSET', 'job:' .. id, 'sequence', sequence)
    on('ZADD', 'jobs', sequence, id)
  end
end

local operations = {}

-- A `call_ms` of 0 makes a job. Returns 0 if the queue is full.
function operations.add(id, key, mesh, recipe, fresh, most, call_ms, small)
  local task, listed = fresh == '0' and on('GET', 'flight:' .. key), call_ms == '0'
  local ahead = task and on('LLEN', 'members:' .. task) - 1 or on('SCARD', 'waiting')
  if (listed or not task) and ahead >= tonumber(most) or listed and on('ZCARD', 'jobs:' .. QUEUED) >= tonumber(most) then
    return 0
  end
  open_record(id, key, listed)
  if not listed then on('ZADD', 'calls', now + call_ms, id) end
  if not task then
    task = id
    on('HSET', 'task:' .. task, 'key', key, 'mesh', mesh, 'recipe', recipe, 'fresh', fresh, 'small', small,
       'created', now)
    on('SET', 'flight:' .. key, task)
    enqueue(task)
  end
  on('RPUSH', 'members:' .. task, id)
  on('HSET', 'job:' .. id, 'task', task)
  if on('HEXISTS', 'task:' .. task, 'owner') == 1 then start_job(id) else set_status(id, QUEUED) end
  return 1
end

function operations.add_hit(id, key, report)
  open_record(id, key, true)
  end_job(id, SUCCEEDED, {key, '1', report})
  return 1
end

function operations.cancel(id)
  local task = on('HGET', 'job:' .. id, 'task')
  if task then
    on('LREM', 'members:' .. task, 1, id)
    end_job(id, CANCELLED, {}, on('HGET', 'task:' .. task, 'progress'))
    if on('LLEN', 'members:' .. task) == 0 then end_task(task, CANCELLED, {}) end
  end
  return 1
end

local function read_job(id)
  local job = on('HMGET', 'job:' .. id, 'task', 'sequence', 'status', 'progress', 'created', 'started', 'finished',
                 unpack(OUTCOME))
  if not job[3] then return nil end
  if job[1] then job[4] = on('HGET', 'task:' .. job[1], 'progress') end
  job[1] = id
  return job
end

function operations.get(id)
  return {read_job(id)}
end

function operations.list(status, before, limit)
  local jobs = {}
  for _, id in ipairs(on('ZREVRANGEBYSCORE', status == '' and 'jobs' or 'jobs:' .. status, '(' .. before, '-inf',
                         'LIMIT', 0, limit)) do
    jobs[#jobs + 1] = read_job(id)
  end
  return jobs
end

-- Returns those of the ids that are no longer under way. Calls among the others get `call_ms` more, unless that is 0.
function operations.find_ended(ids, call_ms)
  local ended = {}
  for id in string.gmatch(ids, '%S+') do
    if on('HEXISTS', 'job:' .. id, 'task') == 0 then
      ended[#ended + 1] = id
    elseif call_ms ~= '0' then
      on('ZADD', 'calls', 'XX', now + call_ms, id)
    end
  end
  return ended
end

-- Gives the node the lease on an entry, and returns what it needs to run the task.
local function claim(node, lease, lane, entry, task)
  local crashes = on('HINCRBY', 'task:' .. task, 'crashes', on('HEXISTS', 'task:' .. task, 'owner'))
  if crashes >= MOST_CRASHES then
    end_task(task, FAILED, {'', '', '', '500', 'job_crashed', '', 'Workers died ' .. crashes .. ' times while they ran ' ..
      'this job, so it is not tried again. Ask for less, or lower --job-memory if they are killed for their memory.'})
    return {}
  end
  on('XCLAIM', 'tasks:' .. lane, GROUP, node, 0, entry, 'FORCE', 'JUSTID')
  on('HSET', 'task:' .. task, 'owner', lease, 'progress', 0)
  on('SREM', 'waiting', task)
  on('ZREM', 'small:' .. lane, task)
  for _, id in ipairs(on('LRANGE', 'members:' .. task, 0, -1)) do start_job(id) end
  local input = on('HMGET', 'task:' .. task, 'mesh', 'recipe', 'fresh', 'created')
  return {task, input[1], input[2], input[3], tostring(crashes), tostring((now - input[4]) / 1000)}
end

-- Takes up an entry that was delivered to the node, unless another has claimed it meanwhile.
function operations.begin(node, lease, entry, task)
  if #on('XPENDING', 'tasks:' .. engine, GROUP, entry, entry, 1, node) == 0 then return {} end
  return claim(node, lease, engine, entry, task)
end

-- The oldest small task that has been delivered to no worker. Those before it leave the index.
local function first_small()
  for _ = 1, BATCH do
    local task = on('ZRANGEBYSCORE', 'small:' .. engine, '-inf', '+inf', 'LIMIT', 0, 1)[1]
    if not task then return nil end
    local place = on('HMGET', 'task:' .. task, 'engine', 'entry')
    if place[1] == engine and #on('XPENDING', 'tasks:' .. engine, GROUP, place[2], place[2], 1) == 0 then return task end
    on('ZREM', 'small:' .. engine, task)
  end
end

function operations.take_small(node, lease)
  local task = first_small()
  if not task then return {} end
  leave_stream(task)
  return claim(node, lease, express, join_stream(task, express), task)
end

-- Queues here the tasks of an engine whose workers have gone, as after an upgrade. Their jobs will get new keys.
local function adopt_orphans()
  local engines = on('HGETALL', 'engines')
  for i = 1, #engines, 2 do
    if engines[i] ~= engine and now - engines[i + 1] > ORPHAN_MS then
      local entries = on('XRANGE', 'tasks:' .. engines[i], '-', '+', 'COUNT', BATCH)
      for _, entry in ipairs(entries) do
        leave_stream(entry[2][2])
        ground(entry[2][2])
        enqueue(entry[2][2])
      end
      if #entries == 0 then on('HDEL', 'engines', engines[i]) end
    end
  end
end

-- Takes over a task whose lease has run out, if there is one. A task on its last try shares a node with no other that
-- has seen a crash, so that the one at fault does not take the others with it.
function operations.reclaim(node, lease, lease_ms, crashes_held)
  local held = tonumber(crashes_held)
  for _, lane in ipairs({express, engine}) do
    ensure_stream(lane)
    for _, stale in ipairs(on('XPENDING', 'tasks:' .. lane, GROUP, 'IDLE', lease_ms, '-', '+', BATCH)) do
      local task = on('XRANGE', 'tasks:' .. lane, stale[1], stale[1])[1][2][2]
      local crashes = (on('HGET', 'task:' .. task, 'crashes') or 0) + on('HEXISTS', 'task:' .. task, 'owner')
      if held == 0 or crashes == 0 or crashes >= MOST_CRASHES or math.max(held, crashes) < MOST_CRASHES - 1 then
        return claim(node, lease, lane, stale[1], task)
      end
    end
  end
  return {}
end

local function holds(task, lease)
  return on('HGET', 'task:' .. task, 'owner') == lease
end

-- This and the next two do nothing, and return 0, for a worker that has lost its lease.
function operations.renew(task, lease, node, progress)
  if not holds(task, lease) then return 0 end
  local place = on('HMGET', 'task:' .. task, 'engine', 'entry')
  on('XCLAIM', 'tasks:' .. place[1], GROUP, node, 0, place[2], 'JUSTID')
  on('HSET', 'task:' .. task, 'progress', progress)
  return 1
end

function operations.hand_back(task, lease, proved_large)
  if not holds(task, lease) then return 0 end
  if proved_large == '1' then on('HDEL', 'task:' .. task, 'small') end
  leave_stream(task)
  enqueue(task)
  return 1
end

function operations.finish(task, lease, ...)
  if not holds(task, lease) then return 0 end
  local outcome = {...}
  end_task(task, outcome[4] == '0' and SUCCEEDED or FAILED, outcome)
  return 1
end

local function forget(ids)
  for _, id in ipairs(ids) do
    on('ZREM', 'jobs:' .. (on('HGET', 'job:' .. id, 'status') or ''), id)
    on('ZREM', 'jobs', id)
    on('ZREM', 'ended', id)
    on('DEL', 'job:' .. id)
  end
end

-- Once in a while, one node for all forgets the workers that have gone.
local function forget_workers(lane)
  if not on('SET', 'swept:' .. lane, 1, 'PX', ORPHAN_MS, 'NX') then return end
  for _, consumer in ipairs(redis.call('XINFO', 'CONSUMERS', PREFIX .. 'tasks:' .. lane, GROUP)) do
    if consumer[4] == 0 and consumer[6] > ORPHAN_MS then
      redis.call('XGROUP', 'DELCONSUMER', PREFIX .. 'tasks:' .. lane, GROUP, consumer[2])
    end
  end
end

-- Clears away what has expired, and returns how many tasks wait and whether Redis is at its maxmemory.
function operations.tidy(retention_ms, most_records, works)
  if works == '1' then
    for _, lane in ipairs({express, engine}) do
      ensure_stream(lane)
      if now - (on('HGET', 'engines', lane) or 0) > ORPHAN_MS / 10 then on('HSET', 'engines', lane, now) end
      forget_workers(lane)
    end
    adopt_orphans()
  end
  first_small()
  for _, id in ipairs(on('ZRANGEBYSCORE', 'calls', '-inf', now, 'LIMIT', 0, BATCH)) do operations.cancel(id) end
  forget(on('ZRANGEBYSCORE', 'ended', '-inf', now - retention_ms, 'LIMIT', 0, 10 * BATCH))
  local excess = math.min(on('ZCARD', 'ended') - most_records, 10 * BATCH)
  if excess > 0 then forget(on('ZRANGEBYSCORE', 'ended', '-inf', now - 1000, 'LIMIT', 0, excess)) end
  return {on('SCARD', 'waiting'), is_full and 1 or 0}
end

-- Redis undoes nothing when a script fails, so whatever it may refuse is settled before the first change.

local PROBE = PREFIX .. 'probe' -- Never exists between scripts.

local function failed_with(text, reply)
  return type(reply) == 'table' and reply.err and string.find(reply.err, text, 1, true)
end

local function try(...)
  return not failed_with("executing the script can't", redis.pcall(...))
end

-- Redis 6.2 cannot be asked what the user may do, so there each command is tried, unseen by replicas and the disk.
local function rehearse(...)
  redis.set_repl(redis.REPL_NONE)
  local allowed = try(...)
  redis.call('DEL', PROBE)
  redis.set_repl(redis.REPL_ALL)
  return allowed
end

-- Of all that a node sends, here or by itself, the commands that the user may not. The arguments only fill places.
local function missing_permissions()
  local may, missing = redis.acl_check_cmd or rehearse, {}
  if may == rehearse and not try('DEL', PROBE) then return {'del'} end
  local function need(names, ...)
    for _, name in ipairs(names) do
      if not may(name, ...) then missing[#missing + 1] = string.lower(name) end
    end
  end
  local function need_subcommand(name, subcommand, ...)
    if not may(name, subcommand, ...) then missing[#missing + 1] = string.lower(name .. '|' .. subcommand) end
  end
  need({'TIME'})
  need({'DEL', 'EXISTS', 'GET', 'HGETALL', 'INCR', 'LLEN', 'SCARD', 'ZCARD'}, PROBE)
  need({'HDEL', 'HEXISTS', 'HGET', 'HMGET', 'PEXPIRE', 'RPUSH', 'SADD', 'SET', 'SREM', 'XDEL', 'XPENDING', 'ZREM'},
       PROBE, '0')
  need({'HINCRBY', 'HSET', 'HSETNX', 'LRANGE', 'LREM', 'XACK', 'XRANGE', 'ZADD', 'ZRANGEBYSCORE', 'ZREVRANGEBYSCORE'},
       PROBE, '0', '0')
  need({'XADD', 'XCLAIM'}, PROBE, '0', '0', '0', '0')
  need_subcommand('XGROUP', 'CREATE', PROBE, GROUP, '0')
  need_subcommand('XGROUP', 'DELCONSUMER', PROBE, GROUP, '0')
  need_subcommand('XINFO', 'CONSUMERS', PROBE, GROUP)
  need({'XREADGROUP'}, 'GROUP', GROUP, '0', 'STREAMS', PROBE, '>')
  need({'PUBLISH', 'SUBSCRIBE'}, PREFIX .. 'ends', PREFIX .. 'ends')
  need_subcommand('SCRIPT', 'LOAD', '')
  return missing
end

local name = ARGV[1]
if name ~= 'get' and name ~= 'list' and not (name == 'find_ended' and ARGV[4] == '0') then
  -- At maxmemory Redis refuses a write that may take room, but only as a script's first. So new jobs stop here, and all
  -- else goes on after a DEL: accepted jobs end, and their records expire. Neither command changes anything.
  is_full = failed_with('OOM ', redis.pcall('SET', PROBE, '', 'XX'))
  if is_full and (name == 'add' or name == 'add_hit') then return redis.error_reply('OOM at maxmemory') end
  local missing = missing_permissions()
  if #missing > 0 then
    return redis.error_reply('NOPERM the user needs the keys ' .. PREFIX .. '* and the channel ' .. PREFIX ..
                             'ends, and is refused: ' .. table.concat(missing, ' '))
  end
  redis.call('DEL', PROBE)
  local clock = redis.call('TIME')
  now = clock[1] * 1000 + math.floor(clock[2] / 1000)
end
return operations[name](unpack(ARGV, 3))

-- The toy workload behind the logs in this folder: a transaction waits 100 ms, then holds one lock for a moment.
-- sysbench 1.0.20 ran it against MariaDB 10.11, with --lock-ms=10 for Monday and Tuesday and 15 for Wednesday:
--
--     for threads in 1 2 4 8 16 32; do
--         sysbench ./checkout.lua --mysql-host=127.0.0.1 --lock-ms=10 --threads=$threads --time=5 run
--     done > monday.log 2>&1

sysbench.cmdline.options = { lock_ms = { "How long a transaction holds the lock", 10 } }

function thread_init()
   connection = sysbench.sql.driver():connect()
end

function event()
   connection:query("SELECT SLEEP(0.1)")
   connection:query(
      ("SELECT GET_LOCK('stock', 10), SLEEP(%f), RELEASE_LOCK('stock')"):format(sysbench.opt.lock_ms / 1000))
end

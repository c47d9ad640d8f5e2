# --- What --help prints.

usage() {
    cat <<'END'
Usage: runner.sh upload [OPTION]... FILE...        (- is standard input)
       runner.sh import [OPTION]... --pattern PATTERN DIR
       runner.sh sweep [OPTION]... --threads LIST -- COMMAND with {threads}...
       runner.sh bisect [OPTION]... --alert ID -- COMMAND...
       runner.sh ab [OPTION]... --study NAME --variant A ... --variant B ... -- COMMAND...
       runner.sh flush [OPTION]...                 (send what was kept on disk)

  --url URL          the site; or BENCHSITE_URL
  --project NAME     or BENCHSITE_PROJECT
  --token-file FILE  or the token itself in BENCHSITE_TOKEN
  -F NAME=VALUE      a field of the upload: -F workload=reads -F tag.database=10.11
  --git [DIR]        send the commit, branch and merge base of this checkout (.)
  --pid PID          take the allocator from this process, not from LD_PRELOAD
  --settings FILE    the server's my.cnf, SHOW ALL or the like; may be given several times
  --attach FILE      keep it beside the run, such as a flame graph; may be given several times
  --no-host          send no host facts, as when the benchmark ran elsewhere
  --gate             wait for the verdict, and fail on a regression
  --strict           as --gate, and also fail on missing results or no baseline
  --wait SECONDS     how long --gate waits for it (300)
  --retries N        further tries while the server is down (5)
  --spool DIR        where results wait; or BENCHSITE_SPOOL (~/.local/state/benchsite)

For an import, which may be run again and stores nothing twice:
  --pattern PATTERN  what the paths mean: '{tag.database}/sysbench.{workload}.log'

For a sweep:
  --threads LIST     such as 1,2,4,8
  --repeats N        rounds over the list (3)
  --each             upload each output alone, for tools that print JSON or no thread count
  --log FILE         also append the output to this file

For a bisection, whose command builds a commit and prints its results:
  --alert ID         the alert whose commits to search
  --good COMMIT      the last fast commit, and --bad COMMIT a slow one (HEAD), in place of the alert's
  --workload NAME    with --metric NAME and perhaps --concurrency N: the series, if there is no alert
  --max-runs N       give up after so many (10 for each halving)
  --keep-build       keep what one commit built for the next
  --resume ID        go on with that bisection

For ab, which runs the command on each variant in turn, and also takes --threads, --each and --log:
  --study NAME       the study that holds the rounds
  --variant NAME     the first is the baseline. The next four options are its own, or before it everyone's
  --start COMMAND    starts its server, and --stop COMMAND stops it
  --ready COMMAND    succeeds once the server answers; --start may then stay in the foreground
  --pidfile FILE     names the server's process, if that leaves --start behind
  --tag NAME         the tag whose values the variants are (variant)
  --metric NAME      the metric that must be settled (the leading throughput)
  --max-rounds N     give up after so many (20), or with --max-seconds N begin none after that time
  --timeout SECONDS  how long a server may take to start, and to end (300)

Exit status: 0 stored, found or settled, 1 regression, 2 error, 3 no commit found or not settled,
75 kept on disk for the next call.
END
}

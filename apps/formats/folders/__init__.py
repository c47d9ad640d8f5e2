"""A folder of logs, sent as an archive. A pattern says what its paths mean.

    */{tag.database}/sysbench.{workload}.log      reads ticket/mysql-5.6/sysbench.ro.log as a file that was
                                                  uploaded with tag.database=mysql-5.6 and workload=ro

archives     a .tar or .zip to its files, in memory
patterns     a path to upload fields
proposals    paths to their likeliest pattern
selection    the files of an upload that its pattern picks
reading      those files to runs
outline      the paths as they were read, for the upload page
batches      shares out a folder that is too large for one upload
"""

#!/bin/sh
# demo.sh TILELAB FOLDER: what each strategy moves on four TSUBAME nodes, then one checked real run.
set -eu
tilelab=$1
folder=$2

show() {
    printf '\n$ tilelab %s\n' "$*"
    "$tilelab" "$@"
}

show sweep cholesky -n 88641 --nodes 4 --device-mem 5GiB \
    --strategy sync,fifo,lifo,random,greedy,byij,panel,dmdas,darts,auto -o "$folder"
show run cholesky -n 4096 --tile 256 --nodes 4 --device-mem 8MiB

printf '\nThe plots are %s and %s; the report is %s.\n' \
    "$folder/pcie.svg" "$folder/gflops.svg" "$folder/report.html"

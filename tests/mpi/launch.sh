#!/usr/bin/env bash
# launch.sh MPIRUN RANKS PROGRAM [ARGS]: runs a program on this machine alone, as any user, on however few cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
# Shared memory and loopback only. A container may forbid reading another process's memory.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_btl_vader_single_copy_mechanism=none
export GTEST_BRIEF=1
exec "$1" -n "${@:2}"

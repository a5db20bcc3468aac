// Enough of MPI that the host code around a launch parses.
// clang-format off
#pragma once
typedef int MPI_Comm, MPI_Datatype, MPI_Op, MPI_Request, MPI_Info, MPI_Group;
struct MPI_Status { int MPI_SOURCE, MPI_TAG, MPI_ERROR; };
enum {
    MPI_SUCCESS, MPI_COMM_WORLD, MPI_COMM_SELF, MPI_COMM_NULL, MPI_COMM_TYPE_SHARED, MPI_INFO_NULL,
    MPI_BYTE, MPI_CHAR, MPI_INT, MPI_UNSIGNED, MPI_LONG, MPI_UNSIGNED_LONG, MPI_LONG_LONG,
    MPI_FLOAT, MPI_DOUBLE, MPI_UINT8_T, MPI_INT32_T, MPI_UINT32_T, MPI_INT64_T, MPI_UINT64_T,
    MPI_C_BOOL, MPI_SUM, MPI_MIN, MPI_MAX, MPI_LAND, MPI_LOR, MPI_THREAD_SINGLE,
    MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED, MPI_THREAD_MULTIPLE,
    MPI_MAX_ERROR_STRING = 256, MPI_MAX_PROCESSOR_NAME = 256 };
#define MPI_IN_PLACE ((void*)1)
#define MPI_STATUS_IGNORE ((MPI_Status*)0)
#define MPI_STATUSES_IGNORE ((MPI_Status*)0)
int MPI_Init(...), MPI_Init_thread(...), MPI_Initialized(...), MPI_Finalize(), MPI_Abort(...),
    MPI_Comm_rank(...), MPI_Comm_size(...), MPI_Comm_split(...), MPI_Comm_split_type(...),
    MPI_Comm_dup(...), MPI_Comm_free(...), MPI_Barrier(...), MPI_Bcast(...), MPI_Reduce(...),
    MPI_Allreduce(...), MPI_Gather(...), MPI_Allgather(...), MPI_Allgatherv(...), MPI_Scatter(...),
    MPI_Alltoall(...), MPI_Alltoallv(...), MPI_Send(...), MPI_Recv(...), MPI_Sendrecv(...),
    MPI_Isend(...), MPI_Irecv(...), MPI_Wait(...), MPI_Waitall(...), MPI_Error_string(...),
    MPI_Get_processor_name(...);
double MPI_Wtime();

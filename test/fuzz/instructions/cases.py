"""Turns the instruction table into cases, and cases into kernels."""

import itertools
from collections.abc import Callable, Iterable, Iterator

import arithmetic_cases
import cluster_cases
import matrix_cases
import memory_cases
import tensor_cases
import thread_cases
import warpgroup_cases
from kernel import Case
from table import Form, Row, forms_of

BATCH_LINES = 700

# By the row's lowering. Any other row computes registers from registers.
GENERATORS: dict[str, Callable[[Form], Iterator[Case]]] = {
    lowering: generator
    for lowerings, generator in {
        "add_with_carry subtract_with_carry multiply_with_carry": arithmetic_cases.carry_chain,
        "find_nth_set": arithmetic_cases.find_nth_set,
        "move": arithmetic_cases.move,
        "video_scalar video_packed video_multiply_add": arithmetic_cases.video,
        "load": memory_cases.load,
        "store": memory_cases.store,
        "atomic compare_and_swap": memory_cases.atomic,
        "convert_address": memory_cases.convert_address,
        "is_in_space": memory_cases.is_in_space,
        "stack_allocate stack_save stack_restore": memory_cases.stack,
        "copy_async": memory_cases.copy_async,
        "no_effect fence create_policy sleep warpgroup_wait": memory_cases.leaves_memory_alone,
        "shuffle": thread_cases.shuffle,
        "vote match reduce": thread_cases.collective,
        "elect": thread_cases.elect,
        "set_register_count": thread_cases.set_register_count,
        "active_mask": thread_cases.active_mask,
        "barrier sync_warp": thread_cases.barrier,
        "barrier_reduce": thread_cases.barrier_reduce,
        "mbarrier_init mbarrier_arrive mbarrier_test mbarrier_pending mbarrier_after_copies": thread_cases.mbarrier,
        "mbarrier_count_bytes": thread_cases.mbarrier,
        "branch branch_indexed call return_to_caller": thread_cases.control,
        "mma mma_by_quads": matrix_cases.mma,
        "wmma_load": matrix_cases.wmma_load,
        "wmma_store": matrix_cases.wmma_store,
        "load_matrix": matrix_cases.load_matrix,
        "store_matrix": matrix_cases.store_matrix,
        "warpgroup_product": warpgroup_cases.product,
        "map_to_peer rank_of_address": cluster_cases.peer_address,
        "cluster_barrier": cluster_cases.cluster_barrier,
        "store_async reduce_async": cluster_cases.send_async,
        "bulk_copy": cluster_cases.bulk_copy,
        "tensor_copy replace_in_map copy_map": tensor_cases.through_map,
    }.items()
    for lowering in lowerings.split()
}

# These end the thread or need a texture from the runtime, so the named test has them instead.
TESTED_ELSEWHERE = {
    "texture_fetch": "passes/lower/images.ptx",
    "image_query": "passes/lower/images.ptx",
    "surface_load": "passes/lower/images.ptx",
    "surface_store": "passes/lower/images.ptx",
    "exit_thread": "passes/lower/control.ptx",
    "trap": "passes/lower/control.ptx",
}


def generator_of(row: Row) -> Callable[[Form], Iterator[Case]]:
    if {"tensor", "tensormap::generic"} & set(row.modifiers.split()):  # Hints and fences that need a map.
        return tensor_cases.through_map
    return GENERATORS.get(row.lowering, arithmetic_cases.arithmetic)


def cases_of(row: Row) -> list[Case]:
    if row.lowering in TESTED_ELSEWHERE:
        return []
    return [case for form in forms_of(row) for case in generator_of(row)(form)]


def sample(cases: list[Case]) -> list[Case]:
    """A few of one row's cases that together have each of its modifiers, and each type in each position."""
    words = [{*case.form.modifiers, *enumerate(case.form.types), case.form.row.mnemonic} for case in cases]
    missing = set().union(*words)
    chosen = []
    while missing:
        best = max(reversed(range(len(cases))), key=lambda index: len(words[index] & missing))
        chosen.append(cases[best])
        missing -= words[best]
    return chosen


def batches(cases: Iterable[Case]) -> Iterator[list[Case]]:
    """Keeps kinds of case apart, so that one which needs the coroutine scheduler takes no others there."""

    def kind(case: Case) -> tuple[str, bool, str]:
        generator = generator_of(case.form.row)
        group = generator.__name__ if generator.__module__ == "thread_cases" else generator.__module__
        return case.header, case.in_cluster, group

    for _, alike in itertools.groupby(sorted(cases, key=kind), kind):
        batch: list[Case] = []
        for case in alike:
            batch.append(case)
            if sum(len(one.lines) for one in batch) >= BATCH_LINES:
                yield batch
                batch = []
        if batch:
            yield batch

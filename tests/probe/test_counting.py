"""What is one fetch. These programs have no libc, so every instruction is accounted for."""

import signal

import pytest

from support.probe import EXIT, EXIT_INSTRUCTIONS

BUFFER = ".bss\n.balign 4096\nbuffer: .skip 2000000"


def handle(number):
    """Six instructions that give the signal to `handler`, which may return by two more."""
    return f"""
        mov $13, %eax; mov ${int(number)}, %edi; lea action(%rip), %rsi; xor %edx, %edx
        mov $8, %r10d; syscall
        .pushsection .text, 1
        restore: mov $15, %eax; syscall
        .data
        action: .quad handler, 0x04000004, restore, 0
        .popsection"""


def protect(label, protection):
    """Five instructions."""
    return (f"mov $10, %eax; lea {label}(%rip), %rdi; mov $4096, %esi; mov ${protection}, %edx;"
            "syscall")


def test_instructions_that_a_branch_skips_are_not_counted(run_assembly):
    run = run_assembly(f"""
        mov $1000, %ecx
        1: test %ecx, %ecx; jnz 2f
           cmp $5, %ecx; je 2f
           nop
        2: dec %ecx; jnz 1b
        {EXIT}""")
    assert run.stats["instructions"] == 1 + 4 * 1000 + EXIT_INSTRUCTIONS


@pytest.mark.parametrize("count", [0, 1, 1_000_000])
@pytest.mark.parametrize("instruction", ["rep stosb", "rep movsb", "repe cmpsb", "repe scasb"])
def test_a_rep_instruction_is_one_fetch(run_assembly, instruction, count):
    run = run_assembly(f"""
        lea buffer(%rip), %rdi; lea buffer+1000000(%rip), %rsi; mov ${count}, %ecx
        {instruction}
        mov %ecx, %edi; mov $60, %eax; syscall
        {BUFFER}""")
    assert run.stats["instructions"] == 7


def test_a_rep_instruction_is_fetched_again_each_time_that_a_jump_reaches_it(run_assembly):
    run = run_assembly(f"""
        mov $100, %ebx; lea buffer(%rip), %rdi; mov $3, %ecx
        1: rep stosb
        mov $3, %ecx; dec %ebx; jnz 1b
        {EXIT}
        {BUFFER}""")
    assert run.stats["instructions"] == 3 + 4 * 100 + EXIT_INSTRUCTIONS


def test_loop_to_itself_is_one_fetch_a_trip(run_assembly):
    run = run_assembly(f"mov $1000, %ecx; loop .; {EXIT}")
    assert run.stats["instructions"] == 1 + 1000 + EXIT_INSTRUCTIONS


def test_a_jump_into_a_block_that_has_run_adds_no_footprint(run_assembly):
    run = run_assembly(f"mov $2, %ebx; nop; nop\n1: nop; nop; dec %ebx; jnz 1b; {EXIT}")
    assert run.stats["instructions"] == 3 + 2 * 4 + EXIT_INSTRUCTIONS
    assert run.stats["footprint.instructions"] == 7 + EXIT_INSTRUCTIONS


def test_an_instruction_across_a_page_boundary_touches_both_sides(run_assembly):
    run = run_assembly(f"jmp 1f\n.org 2 * 4096 - 2\n1: {EXIT}")
    assert run.stats["instructions"] == 4
    for grain in ("line", "page"):
        assert run.profile["reuse"][grain] == {"bins": [2] + [0] * 31, "cold": 3}


def test_long_chains_of_forward_jumps_pass_through_the_ring_many_times(run_assembly):
    """The engine does not count such jumps towards the end of a time slice by itself."""
    run = run_assembly(f"""
        mov $20000, %ebx; mov %rsp, %rbp
        1: .rept 200
           mov %rbp, %rsp; jmp 2f
           2:
           .endr
        dec %ebx; jnz 1b
        {EXIT}""")
    assert run.stats["instructions"] == 2 + 20000 * 402 + EXIT_INSTRUCTIONS


def test_the_stack_grows_for_an_access_far_below_the_stack_pointer(run_assembly):
    assert run_assembly(f"movb $1, -500000(%rsp); {EXIT}").stats["instructions"] == 4


FAULTS = {
    "load": ("mov 0, %rbx", signal.SIGSEGV),
    "unused load": ("test %al, 0", signal.SIGSEGV),
    "store": ("movq $1, 0", signal.SIGSEGV),
    "call": ("call *0", signal.SIGSEGV),
    "misaligned vector": ("movaps 1(%rsp), %xmm0", signal.SIGSEGV),
    "division": ("div %r12", signal.SIGFPE),
    "ud2": ("ud2", signal.SIGILL),
    "int3": ("int3", signal.SIGTRAP),
}


@pytest.mark.parametrize("instruction, number", FAULTS.values(), ids=FAULTS)
@pytest.mark.parametrize("caught", [True, False], ids=["caught", "fatal"])
def test_instructions_after_a_fault_are_not_counted(run_assembly, instruction, number, caught):
    run = run_assembly(f"""
        {handle(number if caught else signal.SIGUSR1)}
        push %rax; and $-16, %rsp; inc %rbx
        {instruction}
        xor %eax, %eax; xor %edx, %edx; xor %ebx, %ebx; mov (%rsp), %rcx; nop; jmp _start
        handler: {EXIT}""", status=0 if caught else -number)
    assert run.stats["instructions"] == 6 + 4 + (EXIT_INSTRUCTIONS if caught else 0)


def test_a_retried_instruction_is_fetched_twice_and_finds_its_registers(run_assembly):
    run = run_assembly(f"""
        {handle(signal.SIGSEGV)}
        {protect("buffer", 0)}
        mov $40, %ebx; inc %ebx; cmp $41, %ebx
        mov buffer(%rip), %edi
        sete %dl; inc %ebx; add %ebx, %edi; add %dl, %dil; jmp 1f
        1: mov $60, %eax; syscall
        handler: {protect("buffer", 3)}; ret
        {BUFFER}""", status=43)
    assert run.stats["instructions"] == 6 + 5 + 3 + 1 + (5 + 1 + 2) + 1 + 7


def test_a_retried_push_moves_the_stack_once(run_assembly):
    run = run_assembly(f"""
        mov $131, %eax; lea stack(%rip), %rdi; xor %esi, %esi; syscall
        orl $0x08000000, action+8(%rip)
        {handle(signal.SIGSEGV)}
        {protect("buffer", 0)}
        lea buffer+2048(%rip), %rsp
        push %rax; jmp 1f
        1: lea buffer+2048(%rip), %rdi; sub %rsp, %rdi; mov $60, %eax; syscall
        handler: {protect("buffer", 3)}; ret
        .data
        stack: .quad buffer + 8192, 0, 65536
        {BUFFER}""", status=8)
    assert run.stats["instructions"] == 5 + 6 + 5 + 1 + 1 + (5 + 1 + 2) + 1 + 5


@pytest.mark.parametrize("instruction", ["rep stosb", "rep movsb"])
def test_a_rep_instruction_that_faults_halfway_goes_on_from_there(run_assembly, instruction):
    run = run_assembly(f"""
        {handle(signal.SIGSEGV)}
        {protect("buffer+8192", 0)}
        lea buffer+100(%rip), %rdi; lea buffer+100000(%rip), %rsi; mov $10000, %ecx
        {instruction}
        lea buffer+10100-7(%rip), %rax; sub %rax, %rdi; mov $60, %eax; syscall
        handler: {protect("buffer+8192", 3)}; ret
        {BUFFER}""", status=7)
    assert run.stats["instructions"] == 6 + 5 + 3 + 1 + (5 + 1 + 2) + 1 + 4


def test_signals_that_interrupt_a_rep_instruction_do_not_add_fetches(run_assembly):
    """The handler has a rep of its own, and counts the signals for the exit status."""
    run = run_assembly(f"""
        {handle(signal.SIGALRM)}
        mov $38, %eax; xor %edi, %edi; lea timer(%rip), %rsi; xor %edx, %edx; syscall
        mov $1000000, %ebx
        .type scan, @function
        scan: lea buffer(%rip), %rdi; mov $30, %ecx; xor %eax, %eax; repe scasb; dec %ebx; jnz scan
        .size scan, . - scan
        {EXIT}
        .type handler, @function
        handler: lea buffer(%rip), %rdi; mov $3, %ecx; xor %eax, %eax; repe scasb; ret
        .size handler, . - handler
        .data
        timer: .quad 0, 1000, 0, 1000
        {BUFFER}""")
    assert run.instructions("scan") == 6 * 1_000_000
    assert run.instructions("handler") > 0 and run.instructions("handler") % 5 == 0


def test_a_handler_is_told_the_address_of_the_instruction_that_faulted(run_assembly):
    run_assembly(f"""
        {handle(signal.SIGSEGV)}
        push %rax; mov (%rsp), %rbx
        culprit: mov 0, %rcx
        pop %rax; jmp _start
        handler: mov 168(%rdx), %rdi; sub $culprit - 5, %rdi; mov $60, %eax; syscall""", status=5)


def test_a_program_that_is_killed_is_counted_to_its_last_instruction(run_assembly):
    run = run_assembly("""
        mov $300000, %ecx; loop .
        mov $39, %eax; syscall; mov %eax, %edi; mov $9, %esi; mov $62, %eax; syscall""",
                       status=-signal.SIGKILL)
    assert run.stats["instructions"] == 1 + 300000 + 6


@pytest.mark.parametrize("writable_from_start", [True, False])
def test_a_program_that_rewrites_its_own_text_runs_the_new_code(run_assembly, writable_from_start):
    run = run_assembly(f"""
        call patched
        {protect("patched", 7)}
        movl $0x90909090, patched(%rip); movb $0x90, patched+4(%rip)
        xor %edi, %edi
        call patched
        mov $60, %eax; syscall
        .balign 4096
        patched: mov $1, %edi; ret""", *["-Wl,-N"] * writable_from_start)
    assert run.stats["instructions"] == 3 + 5 + 3 + 7 + 2

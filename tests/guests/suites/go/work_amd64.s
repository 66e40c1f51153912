#include "textflag.h"

#define COUNT_DOWN MOVQ trips+0(FP), CX; again: DECQ CX; JNZ again; RET

TEXT ·work(SB), NOSPLIT, $0-8
	COUNT_DOWN

TEXT ·unwanted(SB), NOSPLIT, $0-8
	COUNT_DOWN

#define NOP8 QUAD $0x841f0f
#define LINE NOP8; NOP8; NOP8; NOP8; NOP8; NOP8; NOP8; NOP8
#define TEN(x) x; x; x; x; x; x; x; x; x; x
#define LINES_10 TEN(LINE)
#define LINES_100 TEN(LINES_10)

TEXT ·small(SB), NOSPLIT, $0
	LINES_100
	RET

TEXT ·large(SB), NOSPLIT, $0
	LINES_100; LINES_100; LINES_100; LINES_100; LINES_100; LINES_100
	RET

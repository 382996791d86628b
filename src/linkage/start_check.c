void __heddle_start_check(void);

__attribute__((constructor(101))) static void start(void) { __heddle_start_check(); }

heddle_unit_test(os_test heddle_os)

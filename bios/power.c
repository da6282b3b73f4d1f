#include "power.h"

#include "firmware.h"

enum { APM_CHECK = 0x5300, APM_CONNECT = 0x5301, APM_SET_STATE = 0x5307, APM_VERSION = 0x530E };
enum { APM_SIGNATURE = 0x504D, APM_1_2 = 0x0102, ALL_DEVICES = 1, STATE_OFF = 3 };

bool can_power_off(void)
{
    struct bios_registers answer = BIOS_CALL(0x15, .ax = APM_CHECK);
    return !(answer.flags & FLAG_CARRY) && answer.bx == APM_SIGNATURE;
}

void power_off(void)
{
    BIOS_CALL(0x15, .ax = APM_CONNECT);
    BIOS_CALL(0x15, .ax = APM_VERSION, .cx = APM_1_2);
    BIOS_CALL(0x15, .ax = APM_SET_STATE, .bx = ALL_DEVICES, .cx = STATE_OFF);
}

void restart(void)
{
    __asm__ volatile("cli; ljmpw $0xF000, $0xFFF0");
}

// The command line loads this file at every start, so it imports nothing.

/**
 * In a confined call, this variable holds the loopback port of the relay to the gateway. It holds no address, so that
 * setting it cannot send a credential to another machine.
 */
export const RELAY_VARIABLE = "SKILLGUARD_RELAY_PORT";

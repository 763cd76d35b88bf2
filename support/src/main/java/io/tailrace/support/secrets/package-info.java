/**
 * TLS keys and trust stores, and why a certificate was refused.
 * <p>May use: no other package.
 */
package io.tailrace.support.secrets;

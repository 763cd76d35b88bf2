/** TLS keys and trust stores, and why a certificate was refused. */
package io.tailrace.support.secrets;

/** Checks a deployment, and gives each finding with its remedy. */
package io.tailrace.admin.doctor;

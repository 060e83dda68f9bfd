/**
 * A worker that is busy hears no message, and shared memory needs headers that a static host does not send. So the page
 * makes an address for an empty blob and revokes it to say Stop, and the worker looks whether it is still there.
 * That look never leaves the browser.
 */

function isThere(address: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", address, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

/** A browser that refuses all such looks must not be taken to say Stop. */
function canLook(): boolean {
  const address = URL.createObjectURL(new Blob());
  const can = isThere(address);
  URL.revokeObjectURL(address);
  return can;
}

export const isStopWanted = (signal: string | undefined) => signal !== undefined && !isThere(signal) && canLook();

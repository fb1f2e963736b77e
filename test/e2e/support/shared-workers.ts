/** Ends every shared worker, as the browser may. Chromium only. */
export async function endSharedWorkers(browser) {
  const session = await browser.target().createCDPSession();
  const { targetInfos } = await session.send('Target.getTargets');
  for (const { type, targetId } of targetInfos)
    if (type === 'shared_worker') await session.send('Target.closeTarget', { targetId });
  await session.detach();
}

export const MCP_STRINGS = {
  viewLoading: 'Loading the view…',
  viewUnreachable:
    'The service behind this cannot be reached. It will appear once the service is back.',
  callUnreachable:
    'The service behind this cannot be reached. Once allowed, it will run when the service is back.',
  viewLacksDevices: 'This view cannot use the camera, microphone or location here.',
  viewUnsent: 'This view’s message was not sent.',
  viewFailed: 'This view could not be shown.',
  viewCalls: 'Allow this view to use {name}?',
  viewSends: 'Allow this view to send this message as you?',
  viewOpens: 'Allow this view to open this link?',
};

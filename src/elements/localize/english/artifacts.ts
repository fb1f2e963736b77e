export const ARTIFACT_STRINGS = {
  artifactDocument: 'Document',
  artifactCode: 'Code',
  artifactPage: 'Web page',
  artifactWriting: 'Writing…',
  artifactUnfinished: 'Unfinished',
  artifactSource: 'Show the source',
  artifactDownload: 'Download',
  artifactClose: 'Close the panel',
};

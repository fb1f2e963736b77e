import type { PropertyDeclaration, PropertyDeclarations } from 'lit';
import { SETTINGS, type Setting, type SettingName, type Settings } from '../../core.js';

const TYPES = { text: String, number: Number, flag: Boolean, json: Object };

const ROWS = Object.entries(SETTINGS) as [SettingName, Setting<unknown>][];

function toProperty([name, { attribute }]: (typeof ROWS)[number]): [string, PropertyDeclaration] {
  const hyphenated = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return [
    name,
    attribute ? { attribute: hyphenated, type: TYPES[attribute] } : { attribute: false },
  ];
}

/** A reactive property for each setting. */
export const SETTING_PROPERTIES: PropertyDeclarations = Object.fromEntries(ROWS.map(toProperty));

/** The settings as they are until something sets them. */
export const UNSET: Settings = Object.fromEntries(
  ROWS.filter(([, { attribute }]) => attribute === 'flag').map(([name]) => [name, false]),
);

/** What an element's properties say. `own` stands in for those whose getters say something else. */
export function settingsOf(element: Settings, own: Settings): Settings {
  return Object.fromEntries(ROWS.map(([name]) => [name, (name in own ? own : element)[name]]));
}

export { DiscourseInstagramBridge, type DiscourseInstagramBridgeProps } from './bridge.ts';

import { App, Stack } from 'aws-cdk-lib';
import { DiscourseInstagramBridge } from 'discourse-instagram-bridge';

const stack = new Stack(new App(), 'Community');
new DiscourseInstagramBridge(stack, 'Bridge', {
  forum: { url: 'https://forum.example.com' },
  accounts: { main: { id: '17841400000000001' } },
  rules: [{ categories: ['showcase'] }],
  alerts: { email: 'admin@example.com' },
});
